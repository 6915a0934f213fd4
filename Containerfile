# Three images, each one static program and the public roots. `--target` is lugger, trawl or bellbuoy.
#
# By default the programs are compiled here, for each `--platform`. scripts/build-images.sh compiles them
# outside instead and passes BINARIES=prebuilt, so that no base image is needed.
ARG BINARIES=compiled
ARG RUST=rust:1.95-bookworm

FROM $RUST AS compiler
WORKDIR /source
COPY . .
RUN scripts/build-static.sh /out

FROM scratch AS compiled
COPY --from=compiler /out/ /

FROM scratch AS prebuilt
COPY . /

FROM $BINARIES AS binaries

FROM scratch AS common
COPY --from=binaries /ca-certificates.crt /etc/ssl/certs/
COPY --from=binaries /LICENSE /
COPY --from=binaries --chown=65532:65532 /spool/ /var/spool/cs/
LABEL org.opencontainers.image.licenses=MIT
ENV PATH=/bin
USER 65532:65532
WORKDIR /var/spool/cs

FROM common AS trawl
COPY --from=binaries /trawl /bin/
ENTRYPOINT ["/bin/trawl"]
CMD ["work"]

FROM common AS bellbuoy
COPY --from=binaries /bellbuoy /bin/
ENTRYPOINT ["/bin/bellbuoy"]
CMD ["serve"]

FROM common AS lugger
COPY --from=binaries /lugger /bin/
ENTRYPOINT ["/bin/lugger"]
CMD ["up"]
