import { accountsByPath, deleteAccount, listAccounts, putAccount } from './accounts.js'
import { claimNonces } from './nonces.js'
import { deleteSource, listSources, putSource, sourceByOwner, sourcesByOwner } from './sources.js'
import { putVerificationToken, revealVerificationToken } from './verification-tokens.js'

export const sourceOperations = {
  commands: { putSource, deleteSource, revealVerificationToken, putAccount, deleteAccount },
  write: { putVerificationToken, claimNonces },
  lookup: { sourceByOwner, sourcesByOwner, accountsByPath },
  report: { listSources, listAccounts },
}
