from geolect.cli import main

main()
