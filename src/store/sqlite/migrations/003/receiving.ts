export const receiving = `
`
