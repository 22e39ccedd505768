import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { isAllowedAddress, parseEndpointUrl } from '../../src/network/address-guard.js'
import { policy } from './support.js'

const tenant = policy('tenant')
const operator = policy('operator')
const words = (text) => text.trim().split(/\s+/)
const verdicts = (address) => [isAllowedAddress(address, tenant), isAllowedAddress(address, operator)]

describe('isAllowedAddress', () => {
  test.each(
    words(`8.8.8.8 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0
      223.255.255.255 2606:4700::1111 2001:4860:4860::8888 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1`),
  )('%s is open to both', (address) => expect(verdicts(address)).toEqual([true, true]))

  test.each(
    words(`127.0.0.1 127.255.255.255 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 192.0.0.1
      192.0.2.1 198.18.0.1 198.51.100.1 203.0.113.1 240.0.0.1 ::1 fc00::1 fd12::1 fec0::1 100::1 2001:db8::1
      2001:2::1 3fff::1 4000::1 5f00::1 64:ff9b:1::808:808`),
  )('%s is for the operator only', (address) => expect(verdicts(address)).toEqual([false, true]))

  test.each(
    words(`0.0.0.0 0.1.2.3 169.254.0.1 169.254.169.254 224.0.0.1 255.255.255.255 :: ::2 fe80::1 fe80::1%eth0
      ff02::1 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd20:ce::254 64:ff9b:1::a9fe:a9fe
      example.com 8.8 010.8.8.8`),
  )('%s is closed to both', (address) => expect(verdicts(address)).toEqual([false, false]))

  test('IPv4 inside IPv6 is judged as that IPv4 address', () => {
    const special = fc.constantFrom('127.0.0.1', '10.0.0.1', '169.254.169.254', '168.63.129.16', '224.0.0.1')
    const property = fc.property(fc.oneof(fc.ipV4(), special), (ipv4) => {
      fc.pre(ipv4 !== '0.0.0.1') // its compatible form is ::1
      const bytes = Buffer.from(ipv4.split('.').map(Number))
      const hex = (mask) => [0, 2].map((at) => (bytes.readUInt16BE(at) ^ mask).toString(16)).join(':')
      for (const ipv6 of [
        `::ffff:${ipv4}`,
        `::ffff:${hex(0)}`,
        `::ffff:0:${hex(0)}`,
        `::${ipv4}`,
        `::${hex(0)}`,
        `64:ff9b::${ipv4}`,
        `2002:${hex(0)}::1`,
        `2001:0:808:808::${hex(0xffff)}`,
        `2001:0:${hex(0)}::f7f7:f7f7`,
      ]) {
        expect(verdicts(ipv6), ipv6).toEqual(verdicts(ipv4))
      }
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  test('whatever a tenant may reach, so may the operator', () => {
    const property = fc.property(fc.oneof(fc.ipV4(), fc.ipV6(), fc.string()), (address) => {
      expect(verdicts(address)).not.toEqual([true, false])
    })
    fc.assert(property, { seed: 1, numRuns: 2000 })
  })

  test('allowNetworks opens what it names and no more', () => {
    expect(isAllowedAddress('::ffff:10.1.0.1', policy('tenant', ['10.1.0.0/16']))).toBe(true)
    expect(isAllowedAddress('10.2.0.1', policy('tenant', ['10.1.0.0/16']))).toBe(false)
    expect(isAllowedAddress('169.254.1.1', policy('operator', ['169.254.1.1']))).toBe(true)
  })
})

describe('parseEndpointUrl', () => {
  test('cleans what was pasted', () => {
    expect(parseEndpointUrl(' HTTPS://Bücher.example:443/A?b=1#top\n', tenant)).toEqual({
      url: 'https://xn--bcher-kva.example/A?b=1',
    })
  })

  test.each([
    ['ann:p%40ss%C3%A9', 'ann', 'p@ssé'],
    ['ann:100%', 'ann', '100%'],
    ['ann:a@b+c', 'ann', 'a@b+c'],
    ['token', 'token', ''],
    [':token', '', 'token'],
  ])('takes out the credentials %s', (userInfo, username, password) => {
    expect(parseEndpointUrl(`https://${userInfo}@example.com/`, tenant)).toEqual({
      url: 'https://example.com/',
      credentials: { username, password },
    })
  })

  test.each([
    ['', /starts with https/],
    ['example.com/hook', /starts with https/],
    ['hunter2:hunter2@example.com', /starts with https/],
    ['ftp://ann:hunter2@example.com', /starts with https/],
    ['http://ann:hunter2@example.com', /allowHttp/],
    ['https://ann:hunter2#@example.com', /not a valid URL/],
    ['https://a%3Ab:hunter2@example.com', /colon/],
    ['https://example.com:0/', /port/],
    ['https://example.com/a b', /space/],
    ['https://exam\nple.com/', /space/],
    ['https://example.com/\u200b', /invisible/],
    [`https://example.com/${'a'.repeat(2029)}`, /2,048/],
    [`https://example.com/${'é'.repeat(1000)}`, /2,048/],
    ...words(`127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 0 [::1] [::]
      [::ffff:10.0.0.1] [::127.0.0.1] localhost LOCALHOST. app.localhost`).map((host) => [
      `https://ann:hunter2@${host}/`,
      /not a public address.*allowNetworks/,
    ]),
  ])('refusal %# names its cause and not the password', (text, cause) => {
    const parse = () => parseEndpointUrl(text, tenant)
    expect(parse).toThrow(cause)
    expect(parse).toThrow(
      expect.objectContaining({ field: 'url', message: expect.not.stringContaining('hunter2') }),
    )
  })

  test('follows the policy', () => {
    const development = policy('tenant', ['127.0.0.0/8'], true)
    expect(parseEndpointUrl('http://localhost:3000', development).url).toBe('http://localhost:3000/')
    expect(parseEndpointUrl('http://10.0.0.1', operator).url).toBe('http://10.0.0.1/')
    expect(parseEndpointUrl('https://notlocalhost', tenant).url).toBe('https://notlocalhost/')
    expect(() => parseEndpointUrl('http://169.254.1.1', operator)).toThrow(/link-local/)
  })
})
