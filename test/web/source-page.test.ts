import { expect, test } from 'vitest'
import { accessibilityFaults, inBrowser, openSite, press, sees, visit } from './browser.js'

inBrowser("a source's page", () => {
  test("reveals Notion's token, and keeps a repeat window through an edit", async () => {
    const site = await openSite()
    const { hooks } = site
    await hooks.sources.put('pages', { provider: 'notion', secrets: ['pending'], dedupe: '2h' })
    const page = await site.dashboard()
    const dialog = page.getByRole('dialog')
    await visit(page, '/sources/pages')

    await press(page, 'Edit')
    await dialog.getByLabel('Description').fill('Wiki')
    await press(dialog, 'Save')
    await dialog.waitFor({ state: 'detached' })
    expect(await hooks.sources.get('pages')).toMatchObject({ description: 'Wiki', dedupe: '2h' })

    await press(page, 'Verification token')
    await press(dialog, 'Reveal')
    await sees(page, 'No token is waiting')
    const body = '{"verification_token":"secret_abc123"}'
    await hooks.receive('pages', { method: 'POST', url: '/', headers: {}, body })
    await press(dialog, 'Reveal')
    await sees(page, 'secret_abc123')
    expect(await accessibilityFaults(page)).toEqual([])
  })
})
