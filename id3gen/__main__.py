from id3gen.cli import main

main()
