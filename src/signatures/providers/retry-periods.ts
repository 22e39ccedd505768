import type { ProviderName } from './index.js'

const minute = 60
const hour = 60 * minute
const day = 24 * hour

/** For any sender, and for a provider that always sends an id and is not known to retry for longer. */
export const defaultRetryPeriod = 10 * minute

/**
 * For how many seconds each provider may send a request again, with a little to spare. A hashed key lasts that
 * long, because the same body after that is a new event.
 */
export const retryPeriods: Partial<Record<ProviderName, number>> = {
  adyen: 30 * day,
  discord: 15 * minute,
  hubspot: 25 * hour,
  lemonsqueezy: 5 * minute,
  meta: 7 * day + hour,
  paddle: 73 * hour,
  paypal: 73 * hour,
  postmark: 11 * hour,
  sendgrid: 25 * hour,
  shopify: 5 * hour,
  square: 25 * hour,
  stripe: 73 * hour,
  vercel: 25 * hour,
  zoom: 2 * hour,
  // These periods are unconfirmed. Each of their bodies holds its event's time, so a long one merges nothing.
  docusign: 15 * day,
  elevenlabs: hour,
  jira: 2 * hour,
  xero: 25 * hour,
}
