import type { EndpointRow } from '../endpoints/sql/rows.js'
import type { EndpointKind } from './destination.js'
import { handlerKind } from './handler/index.js'
import { pullKind } from './pull/index.js'
import { urlKind } from './url/index.js'

export const KINDS: Record<EndpointRow['kind'], EndpointKind> = {
  url: urlKind,
  handler: handlerKind,
  pull: pullKind,
}

export type DestinationName = 'url' | 'handler' | 'pull'
