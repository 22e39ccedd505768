import { LRUCache } from 'lru-cache'
import { inBackground } from '../../background.js'
import { hasRole } from '../../config/roles.js'
import { requestUrl, secretsOf } from '../../endpoints/stored-endpoint.js'
import { invalidInput } from '../../errors.js'
import type { HttpClient } from '../../network/http-client.js'
import { createTokenSource, type TokenSource } from '../../network/oauth.js'
import { createTlsIdentity } from '../../network/tls-identity.js'
import { pipeline } from '../../queue/attempts/attempt.js'
import { acceptsFor, filterStep } from '../../queue/attempts/filter.js'
import { traceStep } from '../../queue/attempts/trace.js'
import { batchStep } from '../../queue/disciplines/batch/send.js'
import { generateSecret } from '../../signatures/signer.js'
import { isSource } from '../../values/owner.js'
import type { EndpointKind } from '../destination.js'
import { headersStep, hideEchoesStep, oauthStep } from './authenticate.js'
import { reservedHeaders, trustOf, urlCredentials } from './connection.js'
import { composeRequest, type RequestAttempt } from './request.js'
import { send, traceparentStep } from './send.js'
import { signStep } from './sign.js'
import { transformStep } from './transform.js'

/** An endpoint that gets signed HTTP requests. */
export const urlKind: EndpointKind = {
  noun: 'a URL endpoint',
  refuses: [],
  checkNew(_, given) {
    if (given.url === undefined) throw invalidInput('url', 'is required')
  },
  secretFor: (_, given) => given ?? generateSecret(),
  credentialsOf: urlCredentials,
  isServedBy: (_, { context }) => hasRole(context.settings, 'sender'),

  createSender(row, settings, { context, httpClient }) {
    const { envelope, transform, oauth, timeout: timeoutMs } = settings
    const secrets = secretsOf(context, row)
    const url = requestUrl(settings.url)
    const client = httpClient(trustOf(row.owner))
    const accepts = settings.filter && acceptsFor(settings.filter)
    const tls = settings.tls && createTlsIdentity({ ...settings.tls, key: secrets.tlsKey }, 'tls')
    const tokens =
      oauth &&
      keptTokenSource(client, `${row.id} ${row.updatedAt}`, () =>
        createTokenSource(
          client,
          { ...oauth, clientSecret: secrets.clientSecret ?? '' },
          {
            tls,
            // A server with a private authority often takes its tokens from a public identity provider.
            trustsUsualAuthorities: new URL(oauth.tokenUrl).hostname !== url.hostname,
            timeoutMs,
            now: () => context.clock.now(),
          },
        ),
      )

    const run = pipeline<RequestAttempt>(
      [
        accepts && filterStep(accepts),
        batchStep(context, { envelope, accepts, transforms: transform !== undefined }),
        traceStep(row),
        transform !== undefined &&
          transformStep(context, {
            owner: row.owner,
            code: transform,
            reservedHeaders: reservedHeaders(context, settings, secrets),
          }),
        (secrets.headers || secrets.credentials || transform !== undefined) &&
          hideEchoesStep(secrets.headers ?? {}, secrets.credentials),
        (secrets.headers || secrets.credentials) && headersStep(secrets.headers ?? {}, secrets.credentials),
        tokens && oauthStep(tokens),
        isSource(row.owner) && traceparentStep,
        signStep(context, settings.signatures, secrets),
      ],
      send(context, client, { timeoutMs, tls }),
    )
    // A forced test is sent from a caller's request, whose trace and baggage an SDK would add to the headers.
    return { run: ({ claim }) => inBackground(() => run(composeRequest(context, claim, url, envelope))) }
  },
}

const tokenSources = new WeakMap<HttpClient, LRUCache<string, TokenSource>>()

/** A worker forgets an idle endpoint after a minute, and its token should last longer than that. */
function keptTokenSource(client: HttpClient, key: string, create: () => TokenSource): TokenSource {
  const kept = tokenSources.get(client) ?? new LRUCache<string, TokenSource>({ max: 10_000 })
  tokenSources.set(client, kept)
  const source = kept.get(key) ?? create()
  kept.set(key, source)
  return source
}
