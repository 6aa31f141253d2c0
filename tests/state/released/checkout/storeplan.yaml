format: 1
apps:
  tide:
    version: "1.1"
    apple:
      bundle_id: com.example.tide
      review:
        first_name: Example
        last_name: Contact
        phone: +1 202 555 0100
        email: review@example.com
        demo_user: reviewer
        demo_password: {env: DEMO_PASSWORD}
    play:
      package: com.example.tide
      data_safety: data-safety.csv
    listing:
      locales:
        en-US:
          description: First text
    groups:
      Pro: {locales: {en-US: {name: Tide Pro}}}
    products:
      lifetime:
        type: non_consumable
        price: 79.99 USD
        territories: [US, DE]
        locales: {en-US: {name: Tide for life, description: Every forecast for good}}
      pro.yearly:
        type: subscription
        group: Pro
        period: P1Y
        price: 39.99 USD
        existing_subscribers: keep
        territories: [US, DE]
        locales: {en-US: {name: Tide Pro, description: Every forecast for a year}}
rules:
  - name: tell-the-team
    on: apply.succeeded
    actions:
      - kind: log.write
        args: {message: "{{ event.app }} has changed."}
