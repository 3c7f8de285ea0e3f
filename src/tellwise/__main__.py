from tellwise.cli import main

main()
