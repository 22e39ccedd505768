import { invalidInput } from '../../errors.js'
import { nearest } from '../nearest.js'
import type { Provider, ProviderOptions } from '../provider.js'
import { discord } from './discord.js'
import { github } from './github.js'
import { gitlab } from './gitlab.js'
import { hmac } from './hmac.js'
import { hubspot } from './hubspot.js'
import { lemonsqueezy } from './lemonsqueezy.js'
import { linear } from './linear.js'
import { mailgun } from './mailgun.js'
import { meta } from './meta.js'
import { paddle } from './paddle.js'
import { polar } from './polar.js'
import { sendgrid } from './sendgrid.js'
import { sentry } from './sentry.js'
import { shopify } from './shopify.js'
import { slack } from './slack.js'
import { square } from './square.js'
import { standard } from './standard.js'
import { stripe } from './stripe.js'
import { svix } from './svix.js'
import { timestamped } from './timestamped.js'
import { twilio } from './twilio.js'
import { twitch } from './twitch.js'
import { vercel } from './vercel.js'
import { zoom } from './zoom.js'

export const providerNames = [
  'timestamped',
  'standard',
  'svix',
  'polar',
  'github',
  'stripe',
  'slack',
  'clerk',
  'resend',
  'shopify',
  'twilio',
  'sendgrid',
  'discord',
  'paddle',
  'linear',
  'gitlab',
  'meta',
  'zoom',
  'twitch',
  'square',
  'hubspot',
  'mailgun',
  'lemonsqueezy',
  'sentry',
  'vercel',
  'hmac',
] as const

export type ProviderName = (typeof providerNames)[number]

/** A function where the provider has options or state of its own. */
const providers: Record<ProviderName, Provider | ((options: ProviderOptions) => Provider)> = {
  timestamped,
  standard,
  svix,
  polar,
  github,
  stripe,
  slack,
  clerk: svix,
  resend: svix,
  shopify,
  twilio,
  sendgrid,
  discord,
  paddle,
  linear,
  gitlab,
  meta,
  zoom,
  twitch,
  square,
  hubspot,
  mailgun,
  lemonsqueezy,
  sentry,
  vercel,
  hmac,
}

/** Letter case and spaces do not matter: `Lemon Squeezy` is `lemonsqueezy`. */
export function parseProviderName(text: string): ProviderName {
  const choices = `The providers are ${providerNames.join(', ')}`
  if (typeof text !== 'string') throw invalidInput('provider', `is required. ${choices}`)
  const typed = text.toLowerCase().replace(/\s/g, '')
  const name = providerNames.find((known) => known === typed)
  if (name) return name
  const suggestion = nearest(typed.slice(0, 40), providerNames)
  const advice = suggestion ? `Did you mean "${suggestion}"?` : choices
  throw invalidInput('provider', `${JSON.stringify(text.slice(0, 40))} is unknown. ${advice}`)
}

export function providerFor(name: ProviderName, options: ProviderOptions): Provider {
  if (options.signature !== undefined && name !== 'hmac') {
    throw invalidInput('signature', `is only for the hmac provider; ${name} has a fixed format`)
  }
  if (options.verifyToken !== undefined && name !== 'meta') {
    throw invalidInput('verifyToken', 'is only for the meta provider')
  }
  const provider = providers[name]
  return typeof provider === 'function' ? provider(options) : provider
}
