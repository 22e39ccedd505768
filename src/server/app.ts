import { Hono } from 'hono'
import { engineOf, type Hookwell } from '../hookwell.js'
import { type AppEnv, mountRoutes } from './api.js'
import { createAuthenticator, requirePermission } from './auth.js'
import { contractPage } from './contract-page.js'
import { mountDashboard } from './dashboard.js'
import { mountSampleReceiver } from './dashboard-samples.js'
import { createMetrics } from './metrics.js'
import { openApiDocument } from './openapi.js'
import { createErrorResponder, problemResponse } from './problems.js'
import { json } from './route.js'
import { publicRoutes } from './routes/index.js'
import { privateRoutes } from './routes/private.js'

const READY_DEADLINE_MS = 3000

/** A process without the `api` role serves only its health and its metrics. */
export function createApp(hooks: Hookwell, basePath: string): Hono<AppEnv> {
  const { context, worker } = engineOf(hooks)
  const { settings, store } = context
  const authenticate = createAuthenticator(context)
  const metrics = createMetrics(context)
  const root = new Hono<AppEnv>({ strict: false })
  const app = root.basePath(basePath)
  root.onError(createErrorResponder(context.logger))
  root.notFound(() => problemResponse(404, 'not_found', 'There is no such route. /openapi.json lists them.'))

  // Shared, so that probes, which need no key, cannot pile up on a database that is slow.
  let probe: Promise<boolean> | undefined
  const databaseAnswers = () =>
    new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, READY_DEADLINE_MS, false)
      probe ??= store
        .readMeta('key_id')
        .then(Boolean, () => false)
        .finally(() => {
          probe = undefined
        })
      void probe.then(resolve).finally(() => clearTimeout(timer))
    })

  app.get('/healthz', () => json({ status: 'ok' }))
  app.get('/readyz', async () => {
    if (!(await databaseAnswers()))
      return problemResponse(503, 'unavailable', 'The database does not answer.')
    if (!worker.isMakingProgress)
      return problemResponse(503, 'unavailable', 'The worker is not making progress.')
    return json({ status: 'ok' })
  })
  app.get('/metrics', async (request) => {
    requirePermission(await authenticate(request.req.header('authorization')), 'read', false)
    return metrics()
  })
  if (!settings.roles.includes('api')) return root

  mountRoutes(app, [...publicRoutes, ...privateRoutes], { hooks, context, authenticate, basePath })
  app.all('/in/:source', (request) => hooks.receive(request.req.param('source'), request.req.raw))
  let document: unknown
  app.get('/openapi.json', () => {
    document ??= openApiDocument(publicRoutes, basePath)
    return json(document)
  })
  app.get('/contract', () => contractPage(settings))
  mountDashboard(app, settings)
  mountSampleReceiver(app, settings)
  return root
}
