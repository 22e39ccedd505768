import pg from 'pg'
import { HookwellError, messageOf } from '../../errors.js'
import { ENCODE_PASSWORD, hasUnencodedPassword } from '../../values/url-password.js'

const URL_PARTS = /^([^/]*\/\/(?:[^/?#]*@)?)([^/?#]*)([^?#]*)\??([^#]*)/s

export const badDatabaseSetting = (problem: string, cause?: unknown) =>
  new HookwellError('invalid_config', `db: ${problem}`, { field: 'db', cause })

/** pg's settings for one host, and what the URL asks for that pg does not act on. */
export interface HostConfig extends pg.ClientConfig {
  connectMs: number
  requiresBinding: boolean
  requiresPrimary: boolean
}

const DEFAULT_CONNECT_SECONDS = 5
const MAX_CONNECT_SECONDS = 600

/** Turns a `postgres://` URL into pg's settings, one for each host that it lists. Errors never quote it. */
export function parseConnectionUrl(url: string): HostConfig[] {
  if (hasUnencodedPassword(url)) throw badDatabaseSetting(`is not a valid URL; ${ENCODE_PASSWORD}`)
  const [, schemeAndUser = '', hosts = '', path = '', query = ''] = URL_PARTS.exec(url) ?? []
  const given = new URLSearchParams(query)
  refuseIgnoredSafety(given)
  const changes = tlsChanges(given)
  // The other parameters stay as they were typed, because pg has its own rules for spaces and percent signs.
  const parameters = [
    ...query.split('&').filter((pair) => pair !== '' && !changes.has(pair.split('=')[0] as string)),
    ...[...changes].flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`)),
  ]
  const binding = wordOf(given, 'channel_binding') || 'disable'
  if (!['disable', 'prefer', 'require'].includes(binding))
    throw badDatabaseSetting('channel_binding must be require, prefer or disable')
  const wanted = wordOf(given, 'target_session_attrs')
  return hosts.split(',').map((host, _, all) =>
    checked({
      connectionString: `${schemeAndUser}${host.trim()}${path}?${parameters.join('&')}`,
      enableChannelBinding: binding !== 'disable',
      requiresBinding: binding === 'require',
      requiresPrimary: all.length > 1 || wanted === 'read-write' || wanted === 'primary',
      connectMs: connectSeconds(given) * 1000,
    }),
  )
}

const wordOf = (given: URLSearchParams, name: string) => given.getAll(name).at(-1)?.trim().toLowerCase()

/** To `psql`, zero or less means no limit. Attempts that never ended would fill the pool, so it means the longest. */
function connectSeconds(given: URLSearchParams): number {
  const text = wordOf(given, 'connect_timeout')
  if (!text) return DEFAULT_CONNECT_SECONDS
  if (!/^-?\d+$/.test(text)) throw badDatabaseSetting('connect_timeout must be a whole number of seconds')
  return Number(text) > 0 ? Math.min(Number(text), MAX_CONNECT_SECONDS) : MAX_CONNECT_SECONDS
}

const ABOUT_SAFETY = /ssl|tls|gss|cert|require|channel.?binding|encrypt/i
const HONOURED = /^(ssl(mode|rootcert|cert|key|negotiation)?|channel_binding)$/
/** These ask for nothing, or for no more than is done anyway. Node speaks no TLS older than 1.2. */
const ALREADY_MET = [
  /=$/,
  /^(sslsni|sslcompression|gsslib|gssdelegation)=/,
  /^(gssencmode=(disable|prefer)|sslcertmode=allow|requiressl=0|sslaccept=(strict|accept_invalid_certs))$/,
  /^(ssl_min_protocol_version=tlsv1(\.[12])?|ssl_max_protocol_version=tlsv1\.3)$/,
]

/** pg passes over what it does not know, such as `sslcrl`, `require_auth` or a misspelt `sslMode`. */
function refuseIgnoredSafety(given: URLSearchParams): void {
  for (const name of given.keys()) {
    if (!ABOUT_SAFETY.test(name) || HONOURED.test(name)) continue
    if (ALREADY_MET.some((pattern) => pattern.test(`${name}=${wordOf(given, name)}`))) continue
    throw badDatabaseSetting(
      `cannot honour the parameter ${JSON.stringify(name.slice(0, 40))}; remove it. TLS is set with ` +
        'sslmode, sslrootcert, sslcert, sslkey, sslnegotiation and channel_binding',
    )
  }
}

/** The TLS parameters to replace, or with null to remove, so that pg does what the URL means. */
function tlsChanges(given: URLSearchParams): Map<string, string | null> {
  const changes = new Map<string, string | null>()
  const last = (name: string) => given.getAll(name).at(-1)

  const ssl = last('ssl')
  if (ssl && ssl !== 'no-verify') changes.set('ssl', /^(0|false|off|no|disabled?)$/i.test(ssl) ? '0' : '1')

  // pg 8 checks the certificate and the host name in every other mode, and pg 9 will not. This keeps the checks.
  const mode = last('sslmode')
  const isUnchecked = mode === 'disable' || mode === 'no-verify'
  if (mode && !isUnchecked && last('uselibpqcompat') !== 'true') changes.set('sslmode', 'verify-full')

  // Prisma's way to ask for the checks.
  if (wordOf(given, 'sslaccept') === 'strict') {
    if (isUnchecked) throw badDatabaseSetting('sslaccept=strict needs sslmode=verify-full')
    changes.set('sslmode', 'verify-full')
  }

  // pg would look for a file named "system". With no file, Node uses the authorities that it trusts.
  if (last('sslrootcert') === 'system') {
    if (isUnchecked) throw badDatabaseSetting('sslrootcert=system needs sslmode=verify-full')
    changes.set('sslrootcert', null).set('sslmode', 'verify-full')
  }
  return changes
}

/** Has pg read the settings now. It would otherwise throw inside its pool, where nothing can catch the error. */
function checked(config: HostConfig): HostConfig {
  let client: pg.Client
  try {
    client = new pg.Client(config)
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    if (syscall)
      throw badDatabaseSetting(
        `sslrootcert, sslcert and sslkey must name readable files: ${messageOf(error)}`,
      )
    if (code === 'ERR_INVALID_URL' || error instanceof URIError)
      throw badDatabaseSetting(`is not a valid URL; check the host and port, and ${ENCODE_PASSWORD}`)
    throw badDatabaseSetting(messageOf(error))
  }
  if (!(client.port >= 1 && client.port <= 65535))
    throw badDatabaseSetting('the port must be a number from 1 to 65535')
  if (client.host.includes(','))
    throw badDatabaseSetting('write several hosts as postgres://user:password@one:5432,two:5432/database')
  return config
}

const REMEDIES: [symptom: RegExp, remedy: string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/,
    "Add sslrootcert=<the file of your provider's CA certificate> to the URL, " +
      'or write sslmode=no-verify to encrypt without checking who answers.',
  ],
  [
    /ERR_TLS_CERT_ALTNAME_INVALID/,
    'Use the host name that is in the certificate, or write ' +
      'uselibpqcompat=true&sslmode=verify-ca&sslrootcert=<file> to check only who signed it.',
  ],
  [/does not support SSL/, 'Turn TLS on in the server, or write sslmode=disable in the URL.'],
  [
    /no pg_hba\.conf entry.*(no encryption|SSL off)|(SSL|TLS).* required|connection is insecure/i,
    'If the server requires TLS, add sslmode=verify-full to the URL.',
  ],
  [/requires a valid client certificate/, 'Add sslcert=<file>&sslkey=<file> to the URL.'],
  [
    /^ERR_OSSL/,
    'sslcert and sslkey must be a matching pair of PEM files, and the key must have no passphrase.',
  ],
  [
    /channel_binding=require/,
    'That needs sslmode in the URL, and a server that asks for a SCRAM password. Or write channel_binding=prefer.',
  ],
  [/client password must be/, 'The server asks for a password, so add one to the URL.'],
]

/** What to change in the URL, if that would cure this failure to connect. */
export function remedyFor(error: unknown): string | undefined {
  const symptom = `${Object(error).code} ${messageOf(error)}`
  return REMEDIES.find(([pattern]) => pattern.test(symptom))?.[1]
}
