import { decodeBase64, decodeHex } from './keys.js'
import { headerOf, type InboundRequest, parseJson } from './request.js'

/** What the sender may really have signed, and the cause to report if so. */
export type NearMiss<T> = [value: T, cause: string]

export function* bodiesNear(body: Buffer): Generator<NearMiss<Buffer>> {
  // Latin-1 maps each byte to one character and back.
  const text = body.toString('latin1')
  const edits: NearMiss<string>[] = [
    [text.replace(/\r?\n$/, ''), 'A trailing newline was added to the body after it was signed.'],
    [`${text}\n`, 'The body lost its trailing newline after it was signed.'],
    [`${text}\r\n`, 'The body lost its trailing newline (CRLF) after it was signed.'],
    [
      text.replace(/\r\n/g, '\n'),
      "The body's line endings were changed from LF to CRLF after it was signed.",
    ],
    [
      text.replace(/\r?\n/g, '\r\n'),
      "The body's line endings were changed from CRLF to LF after it was signed.",
    ],
  ]
  for (const [edited, cause] of edits) yield [Buffer.from(edited, 'latin1'), cause]

  const cause = 'The JSON was parsed and re-serialised after it was signed. Verify the raw bytes.'
  for (const json of serialisations(parseJson(body.toString()))) {
    const ascii = json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    for (const escaped of new Set([json, ascii, ascii.replaceAll('/', '\\/')])) {
      for (const end of ['', '\n', '\r\n']) yield [Buffer.from(escaped + end), cause]
    }
  }
}

function serialisations(json: unknown): string[] {
  if (json === undefined) return []
  try {
    const indented = [0, 2, 4, '\t'].map((indent) => JSON.stringify(json, null, indent))
    // One line with a space after each comma and colon, as Python writes it.
    const spaced = JSON.stringify(json, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '')
    return [...indented, spaced]
  } catch {
    // Nested too deeply to write out.
    return []
  }
}

export function* keysNear(secret: string): Generator<NearMiss<Buffer>> {
  const bare = secret.replace(/^(whsec_|raw:)/, '')
  const readings: NearMiss<Buffer | string | undefined>[] = [
    [secret, 'the whole secret as text, undecoded (Standard Webhooks providers take that as raw:<secret>)'],
    [bare, 'the text of the secret without its prefix'],
    [`whsec_${bare}`, 'the text of the secret with whsec_ before it'],
    [decodeBase64(bare), 'the secret decoded from base64'],
    [decodeHex(bare), 'the secret decoded from hex'],
    [Buffer.from(secret).toString('base64'), 'the secret encoded as base64'],
    [`${secret}\n`, 'the secret with a newline after it'],
    [secret.replace(/^(["'])(.+)\1$/, '$2'), 'the secret without the quotes around it'],
  ]
  for (const [key, reading] of readings) {
    if (key) yield [Buffer.from(key), `The secret is read the wrong way: the sender's key was ${reading}.`]
  }
}

export function* urlsNear({ url, headers }: InboundRequest): Generator<NearMiss<string>> {
  const [, scheme, host = '', path = '', query = ''] = /^(https?):\/\/([^/?]*)([^?]*)(.*)$/i.exec(url) ?? []
  const forwarded = (name: string) => headerOf(headers, name)?.split(',')[0]?.trim()
  const otherScheme = scheme === 'https' ? 'http' : 'https'
  const schemes = [
    [scheme, ''],
    [otherScheme, `with ${otherScheme}://`],
  ]
  const hosts = [
    [host, ''],
    [host.replace(/:\d+$/, ''), 'without the port'],
    [forwarded('x-forwarded-host'), 'with the host that the proxy put in X-Forwarded-Host'],
    [forwarded('host'), 'with the host in the Host header'],
  ]
  const tails = [
    [path + query, ''],
    path.endsWith('/')
      ? [path.slice(0, -1) + query, 'without the trailing slash']
      : [`${path}/${query}`, 'with a trailing slash'],
    [path, 'without the query'],
  ]
  for (const [start, startChange] of schemes) {
    for (const [site, siteChange] of hosts) {
      for (const [tail, tailChange] of site ? tails : []) {
        const changes = [startChange, siteChange, tailChange].filter(Boolean).join(' and ')
        yield [
          `${start}://${site}${tail}`,
          `The sender signed the URL ${changes}. Behind a proxy, give the public URL as the provider knows it.`,
        ]
      }
    }
  }
}
