// Serves Hookwell's API, dashboard and inbound routes under /hooks of an Express app.
import express from 'express'
import { createHookwell } from 'hookwell'
import { createHookwellServer } from 'hookwell/server'

// Without HOOKWELL_API_KEY, a key is generated into hookwell.db.keys.
const hooks = await createHookwell({
  db: process.env.HOOKWELL_DB ?? 'hookwell.db',
  apiKey: process.env.HOOKWELL_API_KEY,
})
await hooks.start()

const app = express()
// Before any body parser, so that signed and published bytes stay as they are.
app.use('/hooks', createHookwellServer(hooks, { basePath: '/hooks' }).listener)
app.use(express.json())
app.post('/echo', (request, response) => response.json(request.body))

const server = app.listen(process.env.PORT ?? 3000, '127.0.0.1', (error) => {
  if (error) throw error
  console.log(`Listening on http://127.0.0.1:${server.address().port}`)
})
process.once('SIGTERM', () => server.close(() => hooks.close()))
