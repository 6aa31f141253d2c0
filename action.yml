name: storeplan
description: Plan a pull request against the app stores, apply it on merge, finish what had to wait, and report drift.
branding:
  icon: upload-cloud
  color: blue

inputs:
  command:
    description: validate, plan, apply, finish or drift.
    required: true
  manifest:
    description: The manifest's folder or file.
    default: .
  name:
    description: Sets apart the comments, issues and artifacts of several manifests in one repository.
    default: storeplan
  approvers:
    description: The least role whose labels count, which is write, maintain or admin.
    default: write
  paths:
    description: The files and folders that the manifest reads, one to a line. A pull request that changes only others is not planned.
    default: ""
  python-version:
    description: 3.11 or later.
    default: "3.13"

runs:
  using: composite
  steps:
    # Unlike a `paths` filter on the workflow, this leaves `plan` green, so it can be a required check.
    # A pull request that changes nothing at all is planned: that is how one asks for a fresh plan.
    - id: gate
      name: See whether there is work
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
      run: |
        echo "day=$(date -u +%F)" >> "$GITHUB_OUTPUT"
        if [ -n "$PATHS" ] && [ -n "${GITHUB_BASE_REF:-}" ]; then
          paths=()
          while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
          range="origin/$GITHUB_BASE_REF...HEAD"
          if ! git diff --quiet "$range" && git diff --quiet "$range" -- "${paths[@]}"; then
            echo "This pull request changes nothing that the manifest reads."
            echo "skip=true" >> "$GITHUB_OUTPUT"
          fi
        fi

    # Once `finish` has found nothing to do at a commit, the schedule leaves that commit alone for the rest of the day.
    - id: idle
      if: inputs.command == 'finish' && github.event_name == 'schedule'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.name }}-idle-${{ github.sha }}-${{ steps.gate.outputs.day }}
        path: ${{ runner.temp }}/${{ inputs.name }}-idle
        lookup-only: true

    - id: python
      if: steps.gate.outputs.skip != 'true' && steps.idle.outputs.cache-hit != 'true'
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # The job holds the stores' keys, so it installs this action's own files and the locked wheels, and nothing else.
    # `-I` keeps Python from importing anything from the checkout.
    - name: Install storeplan
      if: steps.python.outputs.python-path != ''
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/storeplan-venv"
        install=("$RUNNER_TEMP/storeplan-venv/bin/python" -I -m pip install --quiet --no-deps)
        "${install[@]}" --require-hashes --only-binary :all: --requirement "$GITHUB_ACTION_PATH/pipeline-requirements.txt"
        "${install[@]}" --no-build-isolation "$GITHUB_ACTION_PATH"

    - id: storeplan
      name: Run storeplan
      if: steps.python.outputs.python-path != ''
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        MANIFEST: ${{ inputs.manifest }}
        PIPELINE: ${{ inputs.name }}
        APPROVERS: ${{ inputs.approvers }}
        STOREPLAN_CI_PATHS: ${{ inputs.paths }}
        GH_TOKEN: ${{ github.token }}
      run: >-
        exec "$RUNNER_TEMP/storeplan-venv/bin/storeplan" ci "$COMMAND" --name "$PIPELINE" --approvers "$APPROVERS"
        --out "$RUNNER_TEMP/$PIPELINE-$COMMAND" -- "$MANIFEST"

    # Also after a failure, since the journal says what was sent.
    - name: Keep the plan or the state
      if: always()
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.name }}-${{ inputs.command == 'plan' && 'plan' || 'state' }}
        path: ${{ runner.temp }}/${{ inputs.name }}-${{ inputs.command }}
        if-no-files-found: ignore
        overwrite: true

    - name: Note that there is nothing to do
      if: steps.storeplan.outputs.idle == 'true' && github.event_name == 'schedule'
      shell: bash
      env:
        PIPELINE: ${{ inputs.name }}
      run: echo idle > "$RUNNER_TEMP/$PIPELINE-idle"

    - if: steps.storeplan.outputs.idle == 'true' && github.event_name == 'schedule'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.name }}-idle-${{ github.sha }}-${{ steps.gate.outputs.day }}
        path: ${{ runner.temp }}/${{ inputs.name }}-idle
