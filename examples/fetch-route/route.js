// A Fetch-style route. In Next.js this file is app/in/github/route.js.
import { createHookwell } from 'hookwell'

// It never calls start(), so it holds no timer and suits a serverless host. worker.js runs the handlers.
const hooks = await createHookwell({ db: process.env.HOOKWELL_DB ?? 'hookwell.db' })
await hooks.sources.put('github', { provider: 'github', secrets: [process.env.GITHUB_WEBHOOK_SECRET] })

// Pass the request on unread: after request.json(), the signed bytes are gone.
export const POST = (request) => hooks.receive('github', request)
