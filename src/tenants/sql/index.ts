import { ownerOfAlias, tenantNamed } from './aliases.js'
import { closeTenant } from './erasure.js'
import { allowMail, concurrencyLimits, listTenants, putTenant, tenantByOwner } from './tenants.js'

export const tenantOperations = {
  commands: { putTenant, closeTenant },
  write: { allowMail },
  lookup: { tenantByOwner, concurrencyLimits, tenantNamed, ownerOfAlias },
  report: { listTenants },
  erasing: ['closeTenant'],
}
