import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

export default defineConfig({
  // Relative, because the user's server may mount the pages under any path.
  base: './',
  plugins: [react()],
  // Nothing is inlined, as the Content-Security-Policy allows no data: URLs.
  build: { outDir: '../dist/web', emptyOutDir: true, assetsInlineLimit: 0 },
})
