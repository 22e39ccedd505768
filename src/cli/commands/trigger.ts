import { unescape as unescapeText } from 'node:querystring'
import { invalidInput } from '../../errors.js'
import { verify } from '../../signatures/verify.js'
import { type ProviderRequest, providerRequest } from '../../testing/provider-request.js'
import { urlForAccount } from '../account-url.js'
import { DUPLICATE_ADVICE, isDuplicate } from '../duplicate.js'
import { isSuccess, send } from '../http.js'
import { encodingRemark, parseUrl, readInput } from '../inputs.js'
import { readSigningFlags, type SigningFlags, signingCommand } from '../signing-options.js'
import { example, notify, print, printJson, printQuoted } from '../terminal.js'

export const triggerCommand = signingCommand('trigger')
  .summary('post a request to your app, signed as a provider would')
  .description(
    'Post a request to your app, signed as a provider would. Exits with 1 unless the answer is 2xx.',
  )
  .argument('[file]', 'the body (default: standard input)')
  .requiredOption('--to <url>', 'where to post it')
  .option('--account <account>', 'replaces {account} in the URL, or follows /in/<source>')
  .option('--type <type>', 'for providers that send the type in a header')
  .option('--id <id>', 'for providers that send the id in a header (default: random)')
  .addHelpText(
    'after',
    example(
      'hookwell trigger --provider github --secret s3cret --type push --to localhost:3000/in/github push.json',
    ),
  )
  .action(trigger)

/**
 * Refuses a `--type` or an `--id` that the request does not carry. Sent all the same, it would take the event's
 * key, and the corrected request would be a duplicate.
 */
function checkCarried(
  {
    provider,
    secret,
    signature,
    token,
    type,
    id,
  }: ReturnType<typeof readSigningFlags> & { type?: string; id?: string },
  { url, headers, body }: ProviderRequest,
): void {
  const read = verify({ provider, secrets: [secret], signature, token, url: url.href, headers, body })
  if (!read.ok) return
  const unused = (flag: string, what: string) =>
    invalidInput(
      flag,
      `does nothing here, because ${provider} requests have their ${what} in the body. Put it there`,
    )
  // In a header, anything but ASCII is escaped.
  if (type !== undefined && unescapeText(read.type ?? '') !== unescapeText(type.trim()))
    throw unused('--type', 'type')
  const wanted = id?.trim()
  if (wanted && read.key !== wanted && !Object.values(headers).includes(wanted)) throw unused('--id', 'id')
}

async function trigger(
  file: string | undefined,
  flags: SigningFlags & { to: string; account?: string; type?: string; id?: string },
): Promise<void> {
  const to = parseUrl(flags.to, '--to')
  const target = urlForAccount(to, flags.account?.trim())
  if (flags.account !== undefined && target.href === to.href)
    throw invalidInput('--account', 'needs a --to that holds {account} or ends in /in/<source>')
  const options = {
    ...readSigningFlags(flags),
    url: target,
    type: flags.type,
    id: flags.id,
  }
  const given = await readInput(file)
  const remark = encodingRemark(given)
  if (remark) notify(remark)
  const { url, headers, body } = providerRequest({ ...options, body: given, now: new Date() })
  checkCarried(options, { url, headers, body })
  if (!body.equals(given)) {
    notify(
      options.provider === 'adyen'
        ? "Set each item's hmacSignature, since Adyen signs in the body."
        : "Set the body's webhookTimestamp to now, since Linear keeps the time there.",
    )
  }

  const answer = await send(url, { method: 'POST', headers, body, idleMs: 0 })
  if (!isSuccess(answer.status)) process.exitCode = 1
  if (isDuplicate(answer)) notify(DUPLICATE_ADVICE)
  if (flags.json) return printJson({ url, status: answer.status, response: answer.body.toString() })
  const { location } = answer.headers
  print(`${answer.status} from ${url}${location ? `, which points to ${location}` : ''}`)
  printQuoted(answer.body.toString())
}
