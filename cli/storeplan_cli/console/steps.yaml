# What neither store has an API for. `asks` has the answers that no form in labels.yaml shows.
# A `link` continues the store's own address, in which `{app}` is the app's page. `occasional` steps are no part of a launch.
apple/agreements:
  title: Accept the agreements, and give tax and bank details
  link: /business
apple/trader:
  title: Declare your EU trader status
  link: /business
  asks: {trader: Trader}
apple/record:
  title: Create the app record
  note: Register the bundle id first. Then write the new app's Apple ID as `apple.app_id`.
  link: /apps
  open: Press + and choose New App.
apple/privacy:
  title: Answer App Privacy, and publish it
  note: No version can be submitted without it.
  link: "{app}/distribution/privacy"
  open: Press Get Started or Edit, or Set Up beside a data type.
apple/tax-category:
  title: Choose the tax category
  link: "{app}/distribution/pricing"
  asks: {tax_category: Tax category}
apple/declarations:
  title: Make the medical device and China declarations, if they apply
  link: "{app}/distribution/info"
  asks: {medical_device: Regulated medical device, icp_number: ICP filing number}
apple/rejections:
  title: Read and answer App Review's messages, and see a version's history
  link: "{app}/distribution/reviewsubmissions"
  occasional: true
apple/distribution:
  title: Distribute privately or unlisted
  link: "{app}/distribution/pricing"
  occasional: true
apple/transfer:
  title: Remove or transfer the app
  link: "{app}/distribution/info"
  occasional: true
apple/bundles:
  title: Create an app bundle
  link: /apps
  occasional: true
apple/api-keys:
  title: Create an API key
  link: /access/integrations/api
  occasional: true
apple/sandbox-testers:
  title: Create sandbox testers
  link: /access/users/sandbox
  occasional: true
apple/identifiers:
  title: Create App Groups, iCloud containers and Services IDs
  link: https://developer.apple.com/account/resources/identifiers/list
  occasional: true

play/record:
  title: Create the app
  note: Its declarations are yours to tick. Then write the two numbers in its address as `console.play.developer_id` and `app_id`.
  link: "{account}/create-new-app"
play/access:
  title: Invite the service account
  note: A new grant can take two days.
  link: "{account}/users-and-permissions"
play/first-build:
  title: Upload the first build
  note: Google says that the API takes builds only after one was uploaded here.
  link: "{app}/tracks/internal-testing"
play/privacy-policy:
  title: Set the privacy policy
  link: "{app}/app-content/privacy-policy"
play/app-access:
  title: Say whether reviewers need a sign-in
  link: "{app}/app-content/testing-credentials"
play/ads:
  title: Declare ads
  link: "{app}/app-content/ads-declaration"
play/advertising-id:
  title: Declare use of the advertising ID
  link: "{app}/app-content/ad-id-declaration"
play/content-rating:
  title: Answer the content rating questionnaire
  link: "{app}/app-content/content-rating-overview"
  open: Start a questionnaire.
play/target-audience:
  title: Choose the target audience
  link: "{app}/app-content/target-audience-content"
play/government:
  title: Say whether it is a government's app
  link: "{app}/app-content/government-apps"
play/financial:
  title: Declare financial features
  link: "{app}/app-content/finance"
play/health:
  title: Declare health features
  link: "{app}/app-content/health"
play/permissions:
  title: Declare sensitive permissions, if the build asks for any
  link: "{app}/app-content/overview"
  asks: {permissions: Why they are needed}
play/category:
  title: Choose the category and tags
  link: "{app}/store-settings"
  asks: {category: Category, tags: Tags}
play/price:
  title: Set the price, if the app is paid
  link: "{app}/paid-app"
  asks: {price: Price}
play/countries:
  title: Choose the countries
  link: "{app}/tracks/production"
  asks: {countries: Countries}
play/publishing:
  title: Send held changes for review, switch managed publishing, and see a listing's review state
  link: "{app}/publishing"
  occasional: true
play/rejections:
  title: Read why something was rejected
  link: "{app}/policy-center"
  occasional: true
play/custom-listings:
  title: Make custom listings and experiments
  link: "{app}/store-listings"
  occasional: true
play/promo-codes:
  title: Make promo codes
  link: "{app}/promotions"
  occasional: true
play/testers:
  title: Keep lists of testers' addresses
  link: "{app}/tracks/internal-testing"
  occasional: true
play/unpublish:
  title: Unpublish the app
  link: "{app}/advanced-distribution"
  occasional: true
