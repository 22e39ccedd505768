import { invalidInput } from '../../errors.js'
import { mebibyte, type Provider } from '../provider.js'
import { empty200, event, label } from '../verdict.js'

// These providers sign for all of their customers with keys that have to be fetched, which a source does.
// A signature therefore proves only the vendor. What a source calls its secret says whose events it takes.

const hour = 3600

function fetching(name: string, secretForm: RegExp, secretName: string) {
  return {
    typeInBody: true,
    keysOf(secret: string, field: string) {
      if (!secretForm.test(secret)) throw invalidInput(field, `must be ${secretName}`)
      return [secret]
    },
    authenticate(): never {
      throw invalidInput(
        'provider',
        `${name} cannot be checked here, because its key has to be fetched. Receive it through a source`,
      )
    },
  }
}

export const paypal: Provider = {
  ...fetching('paypal', /^\w{1,50}$/, "the webhook's id, such as 8PT597110X687430L"),
  signatureHeaders: ['paypal-transmission-sig'],
  // Retries last 3 days and may keep their first timestamp.
  window: 73 * hour,
  keptHeaders: ['paypal-transmission-id'],
  describe: (request) => event(request.json('id'), request.json('event_type'), empty200),
}

export const sns: Provider = {
  ...fetching(
    'sns',
    /^arn:aws[a-z-]*:sns:[a-z0-9-]+:\d{12}:[\w.-]{1,256}$/,
    "the topic's ARN, such as arn:aws:sns:us-east-1:123456789012:orders",
  ),
  signatureHeaders: ['x-amz-sns-message-type'],
  // The time is that of the publish, which retries and throttling leave behind. A replay is a duplicate.
  window: 25 * hour,
  maxBytes: 2 * mebibyte,
  keptHeaders: [
    'x-amz-sns-message-type',
    'x-amz-sns-message-id',
    'x-amz-sns-topic-arn',
    'x-amz-sns-subscription-arn',
  ],
  describe: (request) => event(request.json('MessageId'), request.json('Type'), empty200),
}

export const pubsub: Provider = {
  ...fetching('pubsub', /^[^@\s]+@[^@\s]+$/, "the email address of the subscription's service account"),
  signatureHeaders: ['authorization'],
  // A message of 10 MB, in base64.
  maxBytes: 16 * mebibyte,
  // An unwrapped message may come with no id, and two messages may well have one body.
  hashLifetime: 0,
  keptHeaders: ['x-goog-pubsub-subscription-name', 'x-goog-pubsub-message-id', 'x-goog-pubsub-publish-time'],

  describe(request) {
    const id = request.header('x-goog-pubsub-message-id') ?? label(request.json('message', 'messageId'))
    const subscription =
      request.header('x-goog-pubsub-subscription-name') ?? label(request.json('subscription'))
    const attribute = (name: string) => label(request.json('message', 'attributes', name))
    // A message's id is unique only within its topic.
    return event(
      id && subscription ? `${subscription}/${id}` : id,
      attribute('eventType') ?? attribute('type') ?? 'message',
    )
  },
}
