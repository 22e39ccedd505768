import { ownerOfAlias, tenantNamed } from './aliases.js'
import { closeEndpoints, closeTenant, eraseEndpoints, eraseEvents, eraseRecords } from './erasure.js'
import { allowMail, concurrencyLimits, listTenants, putTenant, tenantByOwner } from './tenants.js'

export const tenantOperations = {
  commands: { putTenant, closeTenant },
  write: { closeEndpoints, eraseEvents, eraseEndpoints, eraseRecords, allowMail },
  lookup: { tenantByOwner, concurrencyLimits, tenantNamed, ownerOfAlias },
  report: { listTenants },
  erasing: ['closeTenant', 'closeEndpoints', 'eraseEvents', 'eraseEndpoints', 'eraseRecords'],
}
