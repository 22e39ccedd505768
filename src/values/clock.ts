/** Tests inject a clock. Without one, leases and due times follow the database's. */
export interface Clock {
  now(): number
}

export const systemClock: Clock = { now: () => Date.now() }
