import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { postgresUrl } from '../support/databases.js'
import { KEYS, openHarness } from '../support/harness.js'

const executablePath =
  process.env.CHROMIUM_BIN ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync)

/** Chromium heeds only the last `--disable-features`, so this has to repeat Playwright's own. */
const DISABLED_FEATURES = [
  'AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter',
  'NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch',
  'SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning',
  // With these, each tab starts three more processes: two for the address bar's menus, and a spare.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess',
]
const args = ['--disable-gpu', '--disable-quic', `--disable-features=${DISABLED_FEATURES}`]

let browser = null

/** A suite that needs Chromium. */
export function inBrowser(title, suite) {
  if (!executablePath) {
    if (process.env.CI) throw new Error('CI must not skip the browser tests, and Chromium was not found.')
    process.stderr.write(
      `Skipped: "${title}". To run it, install Chromium or set CHROMIUM_BIN to its path.\n`,
    )
  }
  describe.skipIf(!executablePath)(title, { timeout: 180_000 }, () => {
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args })
    })
    afterAll(() => browser?.close())
    suite()
  })
}

/** A test that runs on each database, in its suite's one browser. It is given the `database` for `openSite`. */
export function testOnEachDatabase(title, run) {
  test(`${title} (sqlite)`, () => run('sqlite'))
  test.skipIf(!postgresUrl)(`${title} (postgres)`, () => run('postgres'))
}

/**
 * A tab of its own. The test fails on a script error, a policy violation or a request to another host.
 * With `fakeClock`, `page.clock` can move the page's timers on.
 */
export async function openTab(url, { fakeClock, ...options } = {}) {
  const context = await browser.newContext({ locale: 'en-GB', ...options })
  context.setDefaultTimeout(40_000)
  if (fakeClock) await context.clock.install()
  const page = await context.newPage()
  const faults = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (message) => {
    if (/Content Security Policy/.test(message.text()) && !/frame-ancestors/.test(message.text()))
      faults.push(message.text())
  })
  page.on('request', (request) => {
    if (!/^(blob:)?http:\/\/(127\.0\.0\.1|localhost):/.test(request.url())) faults.push(request.url())
  })
  onTestFinished(async () => {
    await context.close()
    expect(faults).toEqual([])
  })
  await page.goto(url)
  return page
}

/** A served Hookwell, with ways into its two apps. */
export async function openSite({ database = 'sqlite', ...options } = {}, basePath = '') {
  const harness = await openHarness(database, options)
  const { url, api } = await harness.serve({ basePath })
  const portalLink = async (fields = {}) =>
    (await api('POST', '/v1/portal-links', { tenant: 'acme', ...fields })).body.url
  return {
    ...harness,
    url: url + basePath,
    portalLink,
    dashboard: (key = KEYS.apiKey, tab = {}) => openTab(`${url}${basePath}/#key=${key}`, tab),
    portal: async (fields = {}, tab = {}) => openTab(await portalLink(fields), tab),
  }
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click()
export const follow = (scope, name) => scope.getByRole('link', { name, exact: true }).first().click()
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor()

/** Goes to an address within the app, and waits until nothing on it is loading. */
export async function visit(page, path) {
  await page.getByRole('navigation', { name: 'Sections' }).waitFor()
  await page.evaluate(async (address) => {
    location.hash = address
    await new Promise(requestAnimationFrame)
    await new Promise(requestAnimationFrame)
  }, path)
  await page.waitForFunction(
    () => document.querySelector('h1') && !document.querySelector('[aria-label=Loading]'),
  )
}

/** Has the page read everything again, as it does on returning to its tab, to save waiting for a poll. */
export const refresh = (page) => page.evaluate(() => dispatchEvent(new Event('visibilitychange')))

/** Keeps back the requests that match until `release` is called, which lets them go on or ends them. */
export async function holdRequests(page, pattern) {
  let release = null
  const released = new Promise((resolve) => {
    release = resolve
  })
  await page.route(pattern, async (route) => route[await released]())
  return (how = 'continue') => release(how)
}

export async function accessibilityFaults(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }))
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
}
