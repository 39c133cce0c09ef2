autocmd BufNewFile,BufRead *.kmk setfiletype kumiko
