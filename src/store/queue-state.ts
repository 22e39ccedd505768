/** The states of an unfinished delivery. The numbers are stored. */
export const QueueState = {
  /** May be claimed. */
  ready: 0,
  /** Claimed by a process until `lease_until`. */
  leased: 1,
  /** Backing off until `due_at`. */
  waiting: 2,
  /** Travels in a batch that another delivery leads. */
  following: 3,
} as const
