package io.parquetfileset.metastore;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.MetaStorePreEventListener;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.events.PreCreateTableEvent;
import org.apache.hadoop.hive.metastore.events.PreEventContext;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hadoop.hive.metastore.security.MetastoreDelegationTokenManager;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.hadoop.hive.metastore.utils.MetaStoreUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.ProxyUsers;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportFactory;

/** A Hive metastore on loopback and in-memory Derby. Arguments: its warehouse, a port, a second port for Kerberos, and a keytab. */
public final class MetastoreServer {
    private MetastoreServer() {}

    public static void main(String[] arguments) throws Exception {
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
        settings.set("metastore.pre.event.listeners", NoteUser.class.getName());
        ThriftHiveMetastore.Iface handler =
                RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("sandbox", settings, false), false);
        serve(new TUGIBasedProcessor<>(handler), arguments[1], new TUGIContainingTransport.Factory());
        if (arguments.length > 2) {
            serveWithKerberos(settings, handler, arguments[2], arguments[3]);
        }
        System.out.println("READY");
    }

    /** Notes in each new table who the metastore was acting as. */
    public static final class NoteUser extends MetaStorePreEventListener {
        public NoteUser(Configuration settings) {
            super(settings);
        }

        @Override
        public void onEvent(PreEventContext event) {
            try {
                if (event instanceof PreCreateTableEvent creation) {
                    creation.getTable()
                            .putToParameters(
                                    "made.as",
                                    UserGroupInformation.getCurrentUser().getShortUserName());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** As the metastore's own main method does it, which cannot be told to listen on loopback alone. */
    private static void serveWithKerberos(
            Configuration settings, ThriftHiveMetastore.Iface handler, String port, String keytab) throws Exception {
        settings.set("hadoop.security.authentication", "kerberos");
        settings.set("hadoop.rpc.protection", "privacy");
        settings.set("hadoop.proxyuser.nifi.hosts", "*");
        settings.set("hadoop.proxyuser.nifi.users", "alice");
        UserGroupInformation.setConfiguration(settings);
        ProxyUsers.refreshSuperUserGroupsConfiguration(settings);
        String principal = "hive/localhost@SANDBOX.TEST";
        HadoopThriftAuthBridge.Server sasl =
                HadoopThriftAuthBridge.getBridge().createServer(keytab, principal, principal);
        MetastoreDelegationTokenManager tokens = new MetastoreDelegationTokenManager();
        tokens.startDelegationTokenSecretManager(settings, handler, HadoopThriftAuthBridge.Server.ServerMode.METASTORE);
        sasl.setSecretManager(tokens.getSecretManager());
        Field manager = HiveMetaStore.class.getDeclaredField("delegationTokenManager");
        manager.setAccessible(true);
        manager.set(null, tokens);
        serve(
                sasl.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler)),
                port,
                sasl.createTransportFactory(MetaStoreUtils.getMetaStoreSaslProperties(settings, false)));
    }

    private static void serve(TProcessor processor, String port, TTransportFactory transports) throws TException {
        TServerSocket socket =
                new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)));
        new Thread(new TThreadPoolServer(
                        new TThreadPoolServer.Args(socket).processor(processor).transportFactory(transports))::serve)
                .start();
    }
}
