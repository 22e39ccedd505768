export const delivering = `
`
