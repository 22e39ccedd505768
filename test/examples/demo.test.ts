import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

const schedule = (error) => `
  attempt 1 ${error} wait 1m~
  attempt 2 ${error} wait 5m~
  attempt 3 ${error} wait 3~
  attempt 4 ${error} wait 2h~
  attempt 5 ${error} failed (exhausted)`

/** `~` stands for what jitter decides. */
const EXPECTED = `
  Sending: one event to six endpoints
  The waits are 1m, 5m, 30m and 2h, plus up to 10% jitter. Retry-After can only lengthen one.
  healthy
  attempt 1 200 succeeded
  busy (Retry-After: 90, then Retry-After: 10)
  attempt 1 503 wait 1m 30s
  attempt 2 429 wait 5m~
  attempt 3 200 succeeded
  gone
  attempt 1 410 failed (rejected)
  The endpoint is disabled (gone).
  moved
  attempt 1 301 failed (rejected)
  Location: /new
  Redirects are never followed, so update the URL of this endpoint.
  too slow (its timeout is 200ms) ${schedule('timeout')}
  nothing listening ${schedule('connection_refused')}

  Disabling: a dead endpoint, and its recovery
  Three more events are published for "nothing listening".
  order 1 attempts: 5 failed (exhausted)
  order 2 attempts: 5 failed (exhausted)
  order 3 attempts: 5 failed (exhausted)
  order 4 attempts: 0 held
  The endpoint is disabled (failures) after ~ of connection_refused.
  The customer starts a new server, updates the URL, asks for order and enables the endpoint.
  order 1 attempts: 6 succeeded
  order 2 attempts: 6 succeeded
  order 3 attempts: 6 succeeded
  order 4 attempts: 1 succeeded
  The server received orders 1, 2, 3, 4.

  Receiving: three requests to /in/stripe
  signed 202 Accepted
  its duplicate 200 OK
  a forgery 401 signature_mismatch
  Events stored: 1. Forwarded to the billing service: 1.`

const linesOf = (text) =>
  text
    .split('\n')
    .map((line) => line.replace(/[ =]+/g, ' ').trim())
    .filter(Boolean)

const patternOf = (line) => `^${line.replace(/[().]/g, '\\$&').replace('~', '[\\dhms ]*')}$`

test('the demo prints each attempt, a disabling with its recovery, and three inbound answers', async () => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['demo/run.js'])
  expect(stderr).toBe('')
  expect(linesOf(stdout)).toEqual(linesOf(EXPECTED).map((line) => expect.stringMatching(patternOf(line))))
})
