from damcbr.cli import main

main()
