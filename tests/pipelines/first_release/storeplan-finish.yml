# Written by `storeplan init --ci`, which leaves it alone once it is edited (100a4a35).
name: storeplan finish

on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions: {}

jobs:
  finish:
    name: finish
    # Keep the keys that can write in this environment, and limit it to main.
    environment: storeplan
    runs-on: ubuntu-latest
    # One job at a time across all of storeplan's workflows, since reading Google Play ends an open edit.
    concurrency:
      group: storeplan
      queue: max
    permissions:
      actions: read # For the saved plans and state.
      contents: read
      pull-requests: write # For the comment and the labels.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: team/storeplan@1111111111111111111111111111111111111111
        with:
          command: finish
          manifest: "."
          name: storeplan
        env:
          ASC_KEY_ID: ${{ secrets.ASC_KEY_ID }}
          ASC_ISSUER_ID: ${{ secrets.ASC_ISSUER_ID }}
          ASC_PRIVATE_KEY: ${{ secrets.ASC_PRIVATE_KEY }}
          GOOGLE_APPLICATION_CREDENTIALS: ${{ secrets.GOOGLE_APPLICATION_CREDENTIALS }}
          GOOGLE_READER_APPLICATION_CREDENTIALS: ${{ secrets.GOOGLE_READER_APPLICATION_CREDENTIALS }}
          STOREPLAN_STATE: ${{ secrets.STOREPLAN_STATE }}
