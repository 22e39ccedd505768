import { deleteApiKey, insertApiKey, listApiKeys, liveApiKey, touchApiKey } from './api-keys.js'
import { deleteExpiredAudit, listAudit, noteAction } from './audit.js'
import { deletePortalTokens, insertPortalToken, livePortalToken } from './portal-tokens.js'

export const accessOperations = {
  commands: { insertPortalToken, deletePortalTokens, insertApiKey, deleteApiKey, noteAction },
  write: { deleteExpiredAudit, touchApiKey },
  lookup: { livePortalToken, liveApiKey },
  report: { listApiKeys, listAudit },
}
