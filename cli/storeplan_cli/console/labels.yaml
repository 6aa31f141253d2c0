# The visible English labels by which `storeplan console fill` knows a page and its fields. They have been tried on
# local pages only. Where a console words one differently, copy this file, correct it, and give it with `--labels`.
#
# A step has pages. A page has a `heading`, `fields` by the name of their answer, and perhaps a `next` button.
# A field is a `text` box, a `select` list, a `choice` of one of its `options`, or `checks` for several.
# The value of `choice` or `checks` is the question that holds the options; `""` means the whole page.
apple/record:
  - heading: New App
    fields:
      platforms: {checks: Platforms, options: {ios: iOS, macos: macOS, tvos: tvOS, visionos: visionOS}}
      name: {text: Name}
      locale: {select: Primary Language}
      bundle_id: {select: Bundle ID}
      sku: {text: SKU}
apple/privacy:
  - heading: Data Collection
    next: Next
    fields:
      collects_data:
        choice: Do you or your third-party partners collect data from this app?
        options: {"true": "Yes, we collect data from this app", "false": "No, we do not collect data from this app"}
  - heading: Data Collection
    fields:
      data_types:
        checks: ""
        options:
          name: Name
          email_address: Email Address
          phone_number: Phone Number
          physical_address: Physical Address
          other_contact_info: Other User Contact Info
          health: Health
          fitness: Fitness
          payment_info: Payment Info
          credit_info: Credit Info
          other_financial_info: Other Financial Info
          precise_location: Precise Location
          coarse_location: Coarse Location
          sensitive_info: Sensitive Info
          contacts: Contacts
          emails_or_text_messages: Emails or Text Messages
          photos_or_videos: Photos or Videos
          audio_data: Audio Data
          gameplay_content: Gameplay Content
          customer_support: Customer Support
          other_user_content: Other User Content
          browsing_history: Browsing History
          search_history: Search History
          user_id: User ID
          device_id: Device ID
          purchase_history: Purchase History
          product_interaction: Product Interaction
          advertising_data: Advertising Data
          other_usage_data: Other Usage Data
          crash_data: Crash Data
          performance_data: Performance Data
          other_diagnostic_data: Other Diagnostic Data
          environment_scanning: Environment Scanning
          hands: Hands
          head: Head
          other_data: Other Data Types
  # These come once for each data type, with its label as their heading.
  - each: data_types
    next: Next
    fields:
      purposes:
        checks: ""
        options:
          third_party_advertising: Third-Party Advertising
          developers_advertising: Developer's Advertising or Marketing
          analytics: Analytics
          product_personalization: Product Personalization
          app_functionality: App Functionality
          other_purposes: Other Purposes
  - each: data_types
    next: Next
    fields:
      linked: {choice: linked to the user's identity, options: &yes_or_no {"true": "Yes", "false": "No"}}
  - each: data_types
    fields:
      tracking: {choice: for tracking purposes, options: *yes_or_no}

play/record:
  - heading: Create app
    fields:
      name: {text: App name}
      locale: {select: Default language}
      game: {choice: App or game, options: {"false": App, "true": Game}}
      paid: {choice: Free or paid, options: {"false": Free, "true": Paid}}
play/privacy-policy:
  - heading: Privacy policy
    fields:
      privacy_url: {text: Privacy policy URL}
play/app-access:
  - heading: App access
    fields:
      restricted_access:
        choice: ""
        options:
          "false": All functionality in my app is available without any access restrictions
          "true": All or some functionality in my app is restricted
play/ads:
  - heading: Ads
    fields:
      ads:
        choice: Does your app contain ads?
        options: {"true": "Yes, my app contains ads", "false": "No, my app does not contain ads"}
play/advertising-id:
  - heading: Advertising ID
    fields:
      advertising_id: {choice: "Does your app use advertising ID?", options: *yes_or_no}
play/content-rating:
  - heading: Category
    next: Next
    fields:
      content_rating.email: {text: Email address}
      content_rating.category:
        choice: ""
        options: {game: Game, social: Social or Communication, other: All Other App Types}
  - heading: Questionnaire
    fields:
      content_rating.violence: {choice: Violence, options: *yes_or_no}
      content_rating.fear: {choice: Fear, options: *yes_or_no}
      content_rating.sexuality: {choice: Sexuality, options: *yes_or_no}
      content_rating.gambling: {choice: Gambling, options: *yes_or_no}
      content_rating.offensive_language: {choice: Language, options: *yes_or_no}
      content_rating.controlled_substances: {choice: Controlled Substance, options: *yes_or_no}
      content_rating.crude_humor: {choice: Crude Humor, options: *yes_or_no}
      content_rating.user_interaction: {choice: interact or exchange content, options: *yes_or_no}
      content_rating.shares_location: {choice: precise physical location, options: *yes_or_no}
      content_rating.digital_purchases: {choice: purchase digital goods, options: *yes_or_no}
play/target-audience:
  - heading: Target age
    fields:
      target_ages:
        checks: ""
        options: {0-5: 5 and under, 6-8: 6-8, 9-12: 9-12, 13-15: 13-15, 16-17: 16-17, 18+: 18 and over}
play/government:
  - heading: Government apps
    fields:
      government: {choice: "Is your app developed by or on behalf of a government?", options: *yes_or_no}
play/financial:
  - heading: Financial features
    fields:
      no_financial_features: {checks: "", options: {"true": My app doesn't provide any financial features}}
play/health:
  - heading: Health apps
    fields:
      no_health_features: {checks: "", options: {"true": My app does not have any health features}}
