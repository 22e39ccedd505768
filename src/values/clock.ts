/** Tests inject a clock. Without one, leases and due times follow the database's. */
export interface Clock {
  now(): number
  /** In place of `Math.random`, for the jitter of retries. */
  chance?(): number
}

export const systemClock: Clock = { now: () => Date.now() }
