from modmax.cli import main

main()
