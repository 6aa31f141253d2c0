# A rollout on Google Play that runs unattended. Approve it once:
#
#   storeplan apply --yes --allow publish
#
# Then let a schedule run this every hour, keeping .storeplan/ between runs. A pipeline's `finish` job does the same.
#
#   storeplan apply --yes
format: 1
apps:
  tide:
    play: {package: com.example.tide}
    releases:
      2.10:
        play:
          track: production
          bundle: app.aab   # A stand-in that only the sandbox accepts.
          rollout: [5%, 20%, 50%, 100%]
          soak: 1d
          halt_if: {crash_rate: 1%, anr_rate: 0.4%}

rules:
  - name: tell-the-team
    on: [release.live, release.rejected, release.halted]
    actions:
      - kind: slack.send_message
        args: {text: "{{ event.attrs.text }}"}

  # Crash rates trail by hours. A review can come sooner, and is looked at before each rung.
  - name: halt-on-crash-reviews
    on: customer_review.received
    when: event.attrs.rating == 1 and 'crash' in event.attrs.body | lower
    actions:
      - kind: store.halt
        args: {only: "{{ event.app }}"}
        on_success:
          - kind: log.write
            args: {message: "Halted after this review: {{ event.attrs.body | truncate(200) }}"}
