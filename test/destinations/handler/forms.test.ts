import { expect, test } from 'vitest'
import { formOf, jsonOf } from '../../../src/queue/attempts/event-content.js'

const form = (text, charset = '') => ({
  body: Buffer.from(text),
  contentType: `application/x-www-form-urlencoded${charset}`,
})
const fields = (length) => Array.from({ length }, (_, index) => `f${index}=1`).join('&')

test('a URL-encoded form may have 10,000 fields', () => {
  expect(Object.keys(formOf(form(fields(10_000))))).toHaveLength(10_000)
  expect(() => formOf(form(fields(10_001)))).toThrow('more than 10000 fields')
})

test('the payload field is found among any number of others', () => {
  expect(jsonOf(form(`${fields(20_000)}&payload=%7B%22a%22%3A+1%7D&payload=2`))).toEqual({ a: 1 })
})

test('fields are read as URLSearchParams reads them', () => {
  const text = 'a=1&&b&=c&d=e=f&g+h=%2B+%zz%C3%A9é&i=%FF&a=2'
  expect(formOf(form(text))).toEqual(Object.fromEntries(new URLSearchParams(text)))
})

test("escapes that are not UTF-8 are read in the form's charset", () => {
  expect(formOf(form('a=Zo%EB+M&b=Zo%C3%AB', '; charset=ISO-8859-1'))).toEqual({ a: 'Zoë M', b: 'Zoë' })
})
