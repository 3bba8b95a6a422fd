from coingame._cli.app import main

main()
