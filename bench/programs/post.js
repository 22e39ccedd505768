import { Agent } from 'undici'
import { signature } from '../lib/payloads.js'

const agent = new Agent()

/** What every yardstick does for one delivery: one signature, and one pooled undici POST. */
export async function post(url, event) {
  const body = JSON.stringify(event)
  const { origin, pathname: path } = new URL(url)
  const headers = { 'content-type': 'application/json', 'x-signature': signature(body) }
  const response = await agent.request({ origin, path, method: 'POST', headers, body })
  await response.body.dump()
  if (response.statusCode !== 200) throw new Error(`Got ${response.statusCode}`)
}
