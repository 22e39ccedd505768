const NAMES: Record<string, string> = {
  github: 'GitHub',
  gitlab: 'GitLab',
  hmac: 'Other (HMAC)',
  hubspot: 'HubSpot',
  lemonsqueezy: 'Lemon Squeezy',
  sendgrid: 'SendGrid',
  standard: 'Standard Webhooks',
  system: 'Built in',
  timestamped: 'Timestamped (X-Signature)',
}

export const providerName = (provider: string) =>
  NAMES[provider] ?? provider.charAt(0).toUpperCase() + provider.slice(1)

/** What each provider calls the value to paste, where that is not a signing secret. */
const SECRETS: Record<string, string> = {
  discord: 'application’s public key',
  github: 'webhook’s secret',
  gitlab: 'signing token or secret token',
  hubspot: 'app’s client secret',
  mailgun: 'webhook signing key',
  meta: 'app secret',
  sendgrid: 'verification key',
  sentry: 'client secret',
  shopify: 'app’s client secret',
  square: 'signature key',
  twilio: 'auth token',
  zoom: 'secret token',
}

export const secretName = (provider: string) => SECRETS[provider] ?? 'signing secret'

/** `signature_mismatch` as `Signature mismatch`. */
export const rejectionLabel = (code: string) =>
  code === 'ip_not_allowed'
    ? 'IP not allowed'
    : code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ')
