# A staged rollout on Google Play whose last step needs a person. Without that need, a ladder is simpler: see ../rollout.
# Let a schedule run this every few hours, keeping .storeplan/ between runs:
#
#   storeplan flow run rollout --apply --resume
format: 1
apps:
  tide:
    play: {package: com.example.tide}
    releases:
      2.10:
        # app.aab is a stand-in that only the sandbox accepts.
        play: {track: production, bundle: app.aab, rollout: 10%}

x-steps:
  widen: &widen {only: tide/play, allow: [publish], release: 2.10}
  # Time in review does not count, and a halt starts the day again.
  running: &running {at: tide/play, topic: rollout, part: production, for: 1d}

flows:
  rollout:
    - name: start
      apply: {only: tide/play, allow: [publish]}
    - name: a-day-at-10
      wait: {<<: *running, facts: {state: inProgress, fraction: 0.1}}
    - name: half
      apply: {<<: *widen, rollout: 50%}
    - name: a-day-at-50
      wait: {<<: *running, facts: {state: inProgress, fraction: 0.5}}
    - name: sign-off
      ask: Release 2.10 to everyone?
    - name: everyone
      apply: {<<: *widen, rollout: 100%}
    - name: note
      action:
        kind: log.write
        args: {message: 2.10 has reached everyone.}
