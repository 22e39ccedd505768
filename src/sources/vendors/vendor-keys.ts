import { type KeyObject, X509Certificate } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { HttpClient } from '../../network/http-client.js'
import { singleFlight } from '../../network/single-flight.js'
import type { Proof } from '../../signatures/provider.js'
import type { Incoming } from '../../signatures/request.js'
import type { Rejection } from '../../signatures/verdict.js'
import type { Clock } from '../../values/clock.js'
import { HOUR, MINUTE, SECOND } from '../../values/duration.js'

const FETCH_TIMEOUT_MS = 5 * SECOND
const MAX_DOCUMENT_BYTES = 64 * 1024
/** For each vendor, in each process. Anyone can name a certificate, so this bounds what forgeries cost. */
const MAX_FETCHES_A_MINUTE = 20
/** A URL that failed is left alone for this long. */
const RETRY_AFTER_MS = 10 * SECOND

/** Proves a request with a key from its vendor. `senders` are the webhook ids, topics or accounts to accept. */
export type Authenticate = (
  request: Incoming,
  given: { senders: readonly string[]; audience: string | undefined; nowMs: number; vendors: VendorKeys },
) => Promise<Proof | Rejection>

/** The request may be authentic, so its sender is asked to try again. The message becomes the hint. */
export class VendorUnavailable extends Error {}

/** Fetches and keeps vendors' public keys. Callers check first that a URL is the vendor's own. */
export class VendorKeys {
  readonly #documents = new LRUCache<string, { value: unknown; at: number }>({ max: 200 })
  // Kept apart from the documents, so that made-up URLs cannot push a real key out.
  readonly #failures = new LRUCache<string, { error: unknown; at: number }>({ max: 200 })
  readonly #fetches = new Map<string, { since: number; count: number }>()

  constructor(
    private readonly clock: Clock,
    private readonly openClient: () => HttpClient,
  ) {}

  /** The RSA key of the certificate at `url`, or undefined if it is of another kind or not valid at `atMs`. */
  async certificateKey(vendor: string, url: URL, atMs: number): Promise<KeyObject | undefined> {
    const { key, from, to } = await this.document(vendor, url, 24 * HOUR, (pem) => {
      const { publicKey, validFrom, validTo } = new X509Certificate(pem)
      return { key: publicKey, from: Date.parse(validFrom), to: Date.parse(validTo) }
    })
    return key.asymmetricKeyType === 'rsa' && from <= atMs && atMs <= to ? key : undefined
  }

  /**
   * What `parse` makes of the document at `url`, fetched once however many requests wait for it. While the
   * vendor cannot be reached, a copy serves for up to a day past `maxAgeMs`.
   */
  async document<T>(vendor: string, url: URL, maxAgeMs: number, parse: (body: Buffer) => T): Promise<T> {
    const kept = this.#documents.get(url.href)
    const age = kept ? Math.abs(this.clock.now() - kept.at) : Number.POSITIVE_INFINITY
    if (age < maxAgeMs) return kept?.value as T
    try {
      return (await this.#load(url.href, vendor, parse)) as T
    } catch (error) {
      if (age < maxAgeMs + 24 * HOUR) return kept?.value as T
      throw error
    }
  }

  /** One GET, within the vendor's limit. Fetches are rare, so each has a client of its own to close. */
  async fetch(vendor: string, url: URL): Promise<Buffer> {
    this.#countFetch(vendor)
    const client = this.openClient()
    const answer = await client
      .send({
        url,
        method: 'GET',
        headers: {},
        body: Buffer.alloc(0),
        timeoutMs: FETCH_TIMEOUT_MS,
        keepBytes: MAX_DOCUMENT_BYTES,
      })
      .finally(() => client.close())
    if ('error' in answer) throw new VendorUnavailable(`${vendor} could not be reached: ${answer.error}`)
    if (answer.statusCode !== 200)
      throw new VendorUnavailable(`${vendor} answered a fetch with ${answer.statusCode}`)
    return answer.body
  }

  readonly #load = singleFlight(async (href, vendor: string, parse: (body: Buffer) => unknown) => {
    const failure = this.#failures.get(href)
    if (failure && Math.abs(this.clock.now() - failure.at) < RETRY_AFTER_MS) throw failure.error
    try {
      const value = parse(await this.fetch(vendor, new URL(href)))
      this.#documents.set(href, { value, at: this.clock.now() })
      return value
    } catch (cause) {
      const error =
        cause instanceof VendorUnavailable
          ? cause
          : new VendorUnavailable(`${vendor} sent a key that cannot be read`)
      this.#failures.set(href, { error, at: this.clock.now() })
      throw error
    }
  })

  #countFetch(vendor: string): void {
    const now = this.clock.now()
    const last = this.#fetches.get(vendor)
    const minute = last && Math.abs(now - last.since) < MINUTE ? last : { since: now, count: 0 }
    this.#fetches.set(vendor, minute)
    if (++minute.count > MAX_FETCHES_A_MINUTE) {
      throw new VendorUnavailable(
        `Over ${MAX_FETCHES_A_MINUTE} fetches from ${vendor} were needed within a minute`,
      )
    }
  }
}
