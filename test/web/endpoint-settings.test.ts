import { createHmac } from 'node:crypto'
import { expect, test } from 'vitest'
import { createAuthority } from '../support/certificates.js'
import { serveOnLoopback, startReceiver } from '../support/receiver.js'
import { accessibilityFaults, inBrowser, openSite, press, sees, visit } from './browser.js'

const unfold = (scope, title) => scope.locator('summary', { hasText: title }).click()
const passesAxe = async (page) => expect(await accessibilityFaults(page)).toEqual([])

/** Opens a form, fills it in, checks it with axe and submits it. */
async function submit(page, name, fill, button = 'Save') {
  await press(page, name)
  const dialog = page.getByRole('dialog')
  await fill(dialog)
  await passesAxe(page)
  await press(dialog, button)
  await page.locator('dialog form').waitFor({ state: 'detached' })
}

inBrowser("an endpoint's settings", () => {
  test('the operator sets flow, signatures and authentication, reveals the secret and locks it', async () => {
    const { hooks, dashboard, portal } = await openSite({ clock: null })
    const { id, secret } = await hooks.endpoints.create({ tenant: 'acme', url: 'https://127.0.0.1:9/hook' })
    const { cert, key } = createAuthority().client('acme-client', 10)
    const page = await dashboard()
    await visit(page, `/endpoints/${id}`)
    await unfold(page, 'Advanced settings')

    await submit(page, 'Retries and flow', async (form) => {
      await form.getByLabel('Waits between').fill(' 10s, 5m 2h ')
      await form.getByLabel('Order').selectOption('subject')
      await form.getByLabel('Most a second').fill('2.5')
    })
    await submit(page, 'Signatures', (form) => form.getByLabel('Ed25519').check())
    await submit(page, 'Authentication', async (form) => {
      await form.getByLabel('Use OAuth').check()
      await form.getByLabel('Token URL').fill('https://127.0.0.1:9/token')
      await form.getByLabel('Client id').fill('shop')
      await form.getByLabel('Client secret').fill('hush')
      await form.getByLabel('Use your own').check()
      await form.getByLabel('Client certificate').fill(cert)
      await form.getByLabel('Private key').fill(key)
    })
    await sees(page, 'acme-client')
    await sees(page, 'The client certificate expire')
    const saved = await hooks.endpoints.get(id)
    expect(saved).toMatchObject({
      retry: { schedule: ['10s', '5m', '2h'] },
      orderBy: 'subject',
      rateLimit: 2.5,
      signatures: expect.arrayContaining(['ed25519']),
      oauth: { clientId: 'shop' },
    })
    await sees(page, saved.publicKey)
    for (const name of ['Authentication', 'Signatures', 'Retries and flow']) {
      await press(page, name)
      await press(page, 'Save')
      await page.locator('dialog').waitFor({ state: 'detached' })
    }
    expect(await hooks.endpoints.get(id)).toEqual(saved)

    await press(page, 'Authentication')
    await page.getByLabel('Token URL').fill('https://127.0.0.1:9/other')
    expect(await page.getByLabel('Client secret').getAttribute('required')).not.toBeNull()
    await page.getByRole('button', { name: 'Cancel' }).click()

    await press(page, 'Reveal secret')
    await sees(page, secret)
    await page.keyboard.press('Escape')
    await submit(page, 'Disable', (form) => form.getByLabel('Lock it').check(), 'Disable')

    const customer = await portal({ features: ['filter'] })
    await visit(customer, `/endpoints/${id}`)
    await sees(customer, 'The sender has locked it')
    expect(await customer.getByRole('button', { name: /Enable|Edit|Delete|secret/ }).count()).toBe(0)
    await press(page, 'Unlock')
    await sees(page, 'Unlocked.')
    expect(await hooks.endpoints.get(id)).toMatchObject({ locked: false, status: 'disabled' })
  })

  test('the OAuth form keeps and edits params and clientAuth', async () => {
    const { hooks, dashboard } = await openSite()
    const kept = { params: { resource: 'urn:a=b' }, clientAuth: 'basic_plain' }
    const oauth = { tokenUrl: 'https://127.0.0.1:9/token', clientId: 'shop', clientSecret: 'hush', ...kept }
    const { id } = await hooks.endpoints.create({ tenant: 'acme', url: 'https://127.0.0.1:9/hook', oauth })
    const page = await dashboard()
    await visit(page, `/endpoints/${id}`)
    await unfold(page, 'Advanced settings')
    await submit(page, 'Authentication', (form) => form.getByLabel('Client id').fill('store'))
    expect((await hooks.endpoints.get(id)).oauth).toMatchObject({ clientId: 'store', ...kept })
    await sees(page, 'store at')
    await submit(page, 'Authentication', async (form) => {
      await form.getByLabel('More parameters').fill(' resource = urn:a=c \n\ntenant=7')
      await form.getByLabel('How to send').selectOption('')
    })
    const { params, clientAuth } = (await hooks.endpoints.get(id)).oauth
    expect([params, clientAuth]).toEqual([{ resource: 'urn:a=c', tenant: '7' }, null])
  })

  test('a customer previews a filter and a script, and adds a pull endpoint, in a branded portal', async () => {
    const portalLogo = await serveOnLoopback((_, response) =>
      response
        .writeHead(200, { 'content-type': 'image/svg+xml' })
        .end('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'),
    )
    const { hooks, publish, portal } = await openSite({
      portalName: 'Shop <hooks>',
      portalLogo,
      portalAccent: '#ff0',
    })
    const { id } = await hooks.endpoints.create({ tenant: 'acme', url: (await startReceiver()).url })
    await publish({ data: { region: 'eu' } })
    const page = await portal({ features: ['filter', 'transform', 'pull'] })
    await visit(page, `/endpoints/${id}`)
    await sees(page, 'Shop <hooks>')
    await page.waitForFunction(() => document.querySelector('.brand img').naturalWidth === 9)
    await unfold(page, 'Advanced settings')
    await sees(page, 'Reshape each request')
    expect(await page.getByRole('button', { name: /Authentication|Signatures|Retries|Reveal/ }).count()).toBe(
      0,
    )

    await submit(page, 'Filter', async (form) => {
      await form.getByLabel('Conditions').fill('{"data.region": "us"}')
      await sees(form, 'does not match the filter')
      await form.getByLabel('Conditions').fill('{"data.region": "eu"}')
      await sees(form, 'would be sent')
    })
    await submit(page, 'Transformation', async (form) => {
      await form
        .getByLabel('Script')
        .fill('function handler(w) { w.payload = { at: w.payload.data.region + "!" }; return w }')
      await sees(form.getByLabel('Request body'), 'eu!')
    })
    expect(await hooks.endpoints.get(id)).toMatchObject({
      filter: { 'data.region': 'eu' },
      hasTransform: true,
    })

    await visit(page, '/endpoints')
    const choosePull = async (form) => {
      await unfold(form, 'Advanced')
      await form.getByLabel('Channels').fill('eu, west ')
      await form.getByLabel('Pull events instead').check()
    }
    await submit(page, 'Add endpoint', choosePull, 'Add endpoint')
    const secret = await page.getByRole('dialog').locator('code').textContent()
    await sees(page, 'How to pull')
    await publish({ channels: ['west'] })
    await publish({ channels: ['east'] })
    expect((await hooks.pull(secret, {})).data).toHaveLength(1)
  })

  test("the preview offers real events to a source's endpoint that subscribes by action", async () => {
    const { hooks, url, dashboard } = await openSite()
    await hooks.sources.put('github', { provider: 'github', secrets: ['secret'] })
    const fields = { source: 'github', url: (await startReceiver()).url, types: ['issues.opened'] }
    const { id } = await hooks.endpoints.create(fields)
    const body = '{"action":"opened"}'
    const headers = {
      'x-github-event': 'issues',
      'x-github-delivery': '1',
      'x-hub-signature-256': `sha256=${createHmac('sha256', 'secret').update(body).digest('hex')}`,
    }
    await fetch(`${url}/in/github`, { method: 'POST', headers, body })
    const page = await dashboard()
    await visit(page, `/endpoints/${id}`)
    await unfold(page, 'Advanced settings')
    await press(page, 'Filter')
    await sees(page, 'would be sent')
    expect(await page.getByLabel('Preview on').locator('option').first().innerText()).toMatch(/^issues, /)
  })

  test('a plain link gets documentation, code and the reason for each wait, and nothing advanced', async () => {
    const { hooks, publish, drain, deliveryOf, portal, clock } = await openSite()
    const { url } = await startReceiver(503)
    const { id } = await hooks.endpoints.create({
      tenant: 'acme',
      url,
      orderBy: 'subject',
      filter: { 'data.skip': { $exists: false } },
      signatures: ['svix'],
    })
    const schema = {
      properties: { lines: { items: { properties: { sku: { description: 'What was sold.' } } } } },
    }
    await hooks.eventTypes.put('order.paid', { schema, example: { lines: [{ sku: 'TEA-1' }] } })
    await publish({ subject: '8841' })
    const waits = {
      'Waiting behind an earlier event': await publish({ subject: '8841' }),
      'Left out on purpose': await publish({ data: { skip: true } }),
      'Scheduled to be sent': await publish({
        deliverAt: new Date(Math.max(clock.now(), Date.now()) + 3_600_000).toJSON(),
      }),
    }
    await drain()
    const page = await portal({}, { colorScheme: 'dark', viewport: { width: 360, height: 740 } })
    for (const [reason, event] of Object.entries(waits)) {
      await visit(page, `/deliveries/${(await deliveryOf(event)).id}`)
      await sees(page, reason)
    }
    await passesAxe(page)
    await press(page, 'Send now')
    await sees(page, 'Queued to be sent now.')
    await drain()
    expect((await deliveryOf(waits['Scheduled to be sent'])).attemptCount).toBe(1)

    await visit(page, `/endpoints/${id}`)
    await unfold(page, 'Code to verify')
    await press(page, 'Python')
    await sees(page, /def verify.*svix-signature/s)
    expect(await page.getByText(/Advanced|Reveal secret/).count()).toBe(0)
    await passesAxe(page)

    await visit(page, '/event-types')
    await unfold(page, 'order.paid')
    await sees(page, 'lines[].sku')
    await sees(page, 'TEA-1')
    await passesAxe(page)
  })
})
