# Built from the checkout's root, after 'mvn package'. The base needs Java 17 or later, bash and the core utilities.
ARG ROOKERY_JRE_IMAGE=eclipse-temurin:17-jre

FROM ${ROOKERY_JRE_IMAGE} AS files
USER 0
ADD distribution/target/rookery-*.tar.gz /unpacked/
COPY docker/health /unpacked/health
COPY docker/config /unpacked/config
RUN set -- /unpacked/rookery-* \
    && { [ $# = 1 ] || { echo "There are tarballs of several versions. Run 'mvn clean package'." >&2; exit 1; }; } \
    && mv "$1" /rookery && mv /unpacked/health /rookery/bin/rookery-health && chmod -R a+rX /rookery /unpacked

FROM ${ROOKERY_JRE_IMAGE}
USER 0
COPY --from=files /rookery /opt/rookery
COPY --from=files /unpacked/config /etc/rookery
# Group 0 may write too, for platforms that choose the user's number themselves.
RUN install -d -o 10001 -g 0 -m 0770 /var/lib/rookery && /opt/rookery/bin/archive-classes
ENV PATH=/opt/rookery/bin:$PATH ROOKERY_CONTAINER=true
USER 10001
WORKDIR /var/lib/rookery
VOLUME /var/lib/rookery
EXPOSE 9092 2181
HEALTHCHECK --interval=5s --timeout=5s --start-period=2m CMD ["rookery-health"]
ENTRYPOINT ["rookery"]
CMD ["broker", "/etc/rookery/server.properties"]
