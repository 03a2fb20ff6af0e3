package io.parquetfileset.metastore;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.PrivilegedAction;
import java.util.Map;
import javax.security.sasl.AuthorizeCallback;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TException;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TSaslServerTransport;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportFactory;

/** A Hive metastore on loopback and in-memory Derby. Arguments: its warehouse, a port, a second port for Kerberos, and a keytab. */
public final class MetastoreServer {
    private MetastoreServer() {}

    public static void main(String[] arguments) throws TException, IOException {
        Configuration settings = MetastoreConf.newMetastoreConf();
        Map.of(
                        "metastore.warehouse.dir",
                        arguments[0],
                        "javax.jdo.option.ConnectionURL",
                        "jdbc:derby:memory:metastore;create=true",
                        "datanucleus.schema.autoCreateAll",
                        "true",
                        "metastore.schema.verification",
                        "false",
                        "metastore.expression.proxy",
                        "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy",
                        "metastore.task.threads.always",
                        "org.apache.hadoop.hive.metastore.events.EventCleanerTask",
                        "metastore.try.direct.sql",
                        "false")
                .forEach(settings::set);
        ThriftHiveMetastore.Iface handler =
                RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("sandbox", settings, false), false);
        serve(handler, arguments[1], new TTransportFactory());
        if (arguments.length > 2) {
            serve(handler, arguments[2], kerberos(arguments[3]));
        }
        System.out.println("READY");
    }

    private static TTransportFactory kerberos(String keytab) throws IOException {
        Configuration settings = new Configuration();
        settings.set("hadoop.security.authentication", "kerberos");
        UserGroupInformation.setConfiguration(settings);
        UserGroupInformation hive = UserGroupInformation.loginUserFromKeytabAndReturnUGI("hive/localhost", keytab);
        TSaslServerTransport.Factory sasl = new TSaslServerTransport.Factory(
                "GSSAPI", "hive", "localhost", Map.of("javax.security.sasl.qop", "auth-conf"), callbacks -> {
                    for (Object callback : callbacks) {
                        if (callback instanceof AuthorizeCallback request) {
                            request.setAuthorized(true);
                        }
                    }
                });
        return new TTransportFactory() {
            @Override
            public TTransport getTransport(TTransport socket) {
                return hive.doAs((PrivilegedAction<TTransport>) () -> sasl.getTransport(socket));
            }
        };
    }

    private static void serve(ThriftHiveMetastore.Iface handler, String port, TTransportFactory transports)
            throws TException {
        TServerSocket socket =
                new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)));
        new Thread(new TThreadPoolServer(new TThreadPoolServer.Args(socket)
                        .processor(new ThriftHiveMetastore.Processor<>(handler))
                        .transportFactory(transports))::serve)
                .start();
    }
}
