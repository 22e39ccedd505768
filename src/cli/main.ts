#!/usr/bin/env node
import { messageOf } from '../errors.js'
import { program } from './program.js'

try {
  await program.parseAsync()
} catch (error) {
  console.error(`hookwell: ${messageOf(error)}`)
  process.exitCode = 1
}
