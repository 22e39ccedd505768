// Stands in for the framework that would serve route.js.
import { serve } from '@hono/node-server'
import { POST } from './route.js'

const address = { port: Number(process.env.PORT ?? 3000), hostname: '127.0.0.1' }
serve({ fetch: POST, ...address }, ({ port }) => console.log(`Listening on http://127.0.0.1:${port}`))
