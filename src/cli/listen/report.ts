import type { EventSummary } from '../../events/schemas.js'
import { DUPLICATE_ADVICE, isDuplicate } from '../duplicate.js'
import { isSuccess, type Received } from '../http.js'
import { print, printJson, printQuoted } from '../terminal.js'
import type { Format } from './copy.js'
import type { Route } from './forward.js'

const SHOWN_RESPONSE_BYTES = 500

export interface Report {
  opening(route: Route, format: Format): void
  forwarded(event: EventSummary, answer: Received): void
}

const forPeople: Report = {
  opening({ api, source, target, secret }, format) {
    print(`Forwarding ${source.name} from ${api.url} to ${target}`)
    print(
      format === 'hookwell'
        ? `A ${source.provider} signature cannot be made here, so copies are signed in Hookwell's format (X-Signature and Standard Webhooks).`
        : `Copies are signed in the ${format} format.`,
    )
    print(`Give your app this secret, which stays the same: ${secret}`)
  },
  forwarded({ id, createdAt, type, account }, answer) {
    const { status, body } = answer
    print(`${createdAt}  ${id}  ${status}  ${type}${account ? `  ${account}` : ''}`)
    if (isDuplicate(answer)) print(`  ${DUPLICATE_ADVICE}`)
    if (isSuccess(status)) return
    printQuoted(body.toString('utf8', 0, SHOWN_RESPONSE_BYTES))
    print(`  To post it again, run this command with --event ${id}`)
  },
}

const forScripts: Report = {
  opening: ({ source, target, secret }, format) =>
    printJson({ source: source.name, forwardTo: target, format, secret }),
  forwarded: ({ id, type, account }, answer) =>
    printJson({
      id,
      type,
      account: account ?? undefined,
      status: answer.status,
      duplicate: isDuplicate(answer) || undefined,
    }),
}

export const createReport = (json: boolean | undefined) => (json ? forScripts : forPeople)
