import { invalidInput } from '../../errors.js'
import { nearest } from '../nearest.js'
import type { Provider, ProviderOptions } from '../provider.js'
import { adyen } from './adyen.js'
import { hmac, token } from './any-sender.js'
import { discord } from './discord.js'
import { docusign } from './docusign.js'
import { paypal, pubsub, sns } from './fetching.js'
import { github } from './github.js'
import { gitlab } from './gitlab.js'
import { hubspot } from './hubspot.js'
import { linear } from './linear.js'
import { mailgun } from './mailgun.js'
import { meta } from './meta.js'
import { notion } from './notion.js'
import { okta } from './okta.js'
import { paystack } from './paystack.js'
import { polar } from './polar.js'
import { postmark } from './postmark.js'
import { sendgrid } from './sendgrid.js'
import { shopify } from './shopify.js'
import * as simple from './simple.js'
import { slack } from './slack.js'
import { square } from './square.js'
import { standard } from './standard.js'
import { svix } from './svix.js'
import { telegram } from './telegram.js'
import { timestamped } from './timestamped.js'
import { twilio } from './twilio.js'
import { twitch } from './twitch.js'
import { woocommerce } from './woocommerce.js'
import { xero } from './xero.js'
import { zendesk } from './zendesk.js'
import { zoom } from './zoom.js'

/** A function where the provider has options. */
const providers = {
  timestamped,
  standard,
  adyen,
  discord,
  docusign,
  github,
  gitlab,
  hubspot,
  linear,
  mailgun,
  meta,
  notion,
  okta,
  paypal,
  paystack,
  polar,
  postmark,
  pubsub,
  sendgrid,
  shopify,
  slack,
  sns,
  square,
  svix,
  telegram,
  twilio,
  twitch,
  woocommerce,
  xero,
  zendesk,
  zoom,
  clerk: svix,
  resend: svix,
  ...simple,
  hmac,
  token,
} satisfies Record<string, Provider | ((options: ProviderOptions) => Provider)>

export type ProviderName = keyof typeof providers

export const providerNames = Object.keys(providers) as [ProviderName, ...ProviderName[]]

const aliases = new Map<string, ProviderName>([
  ['awssns', 'sns'],
  ['amazonsns', 'sns'],
  ['googlepubsub', 'pubsub'],
])

/** Letter case, spaces and dashes do not matter: `Lemon Squeezy` is `lemonsqueezy`. */
export function parseProviderName(text: string): ProviderName {
  const choices = `The providers are ${providerNames.join(', ')}`
  if (typeof text !== 'string') throw invalidInput('provider', `is required. ${choices}`)
  const typed = text.toLowerCase().replace(/[\s/_-]/g, '')
  const name = providerNames.find((known) => known === typed) ?? aliases.get(typed)
  if (name) return name
  const suggestion = nearest(typed.slice(0, 40), providerNames)
  const advice = suggestion ? `Did you mean "${suggestion}"?` : choices
  throw invalidInput('provider', `${JSON.stringify(text.slice(0, 40))} is unknown. ${advice}`)
}

const anySender: ProviderName[] = ['hmac', 'token']
const takenBy: Record<keyof ProviderOptions, ProviderName[]> = {
  signature: ['hmac'],
  token: ['token'],
  idField: anySender,
  typeField: anySender,
  itemsField: anySender,
  reply: anySender,
  probes: anySender,
  verifyToken: ['meta'],
  endpointId: ['standard'],
  audience: ['pubsub'],
}
const optionNames = Object.keys(takenBy) as (keyof ProviderOptions)[]

/** Refuses an option that would have no effect. No name is given for a provider that the user wrote. */
export function checkOptionsFit(name: ProviderName | undefined, options: ProviderOptions): void {
  for (const option of optionNames) {
    const takers = takenBy[option]
    if (options[option] === undefined || options[option] === false || (name && takers.includes(name)))
      continue
    throw invalidInput(
      option,
      `is only for the ${takers.join(' and ')} provider${takers.length > 1 ? 's' : ''}`,
    )
  }
}

export function providerFor(name: ProviderName, options: ProviderOptions): Provider {
  checkOptionsFit(name, options)
  const provider = providers[name]
  return typeof provider === 'function' ? provider(options) : provider
}
