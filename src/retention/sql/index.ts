import { deleteExpiredEvents, deleteExpiredRecords, deleteForgottenEndpoints } from './expiry.js'
import { declareLifetimes, storedLifetime } from './lifetimes.js'

export const retentionOperations = {
  write: { deleteExpiredEvents, deleteExpiredRecords, deleteForgottenEndpoints, declareLifetimes },
  lookup: { storedLifetime },
}
