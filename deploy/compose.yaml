# Put cert.pem and key.pem beside this file, readable by user 65532. Then: docker compose up -d
services:
  racewalk:
    image: racewalk:0.1.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    ports:
      - "7223:7223"
    environment:
      RACEWALK_TLS_CERT: /run/secrets/cert
      RACEWALK_TLS_KEY: /run/secrets/key
    secrets: [cert, key]
    volumes:
      - data:/data
    mem_limit: 4g
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s

secrets:
  cert:
    file: cert.pem
  key:
    file: key.pem

volumes:
  data:
