from swarm_adapters.job_service.cli import main

raise SystemExit(main())
