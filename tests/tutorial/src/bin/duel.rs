use std::thread::sleep;
use std::time::Duration;

use coins::terminal::Terminal;
use coins::{Coins, Outcome};
use retick_net::api::{Search, Setup};
use retick_net::server::{Server, ServerConfig};
use retick_net::transport::UdpTransport;
use retick_net::{Client, ClientConfig, ClientState, Digest, HallClient};
use retick_rewind::{Game, Session};

fn main() -> Outcome<()> {
    if let Some(url) = std::env::args().nth(1) {
        return play(&url);
    }
    // The first player also runs the server, on any free ports.
    let mut config = ServerConfig::default();
    config.hall_address.set_port(0);
    config.relay_address.set_port(0);
    let server = Server::start(config)?;
    let url = format!("http://{}", server.hall_address());
    println!("To join: cargo run --bin duel {url}");
    play(&url)
}

fn play(url: &str) -> Outcome<()> {
    let game = Coins::new()?;
    let setup = Setup::new("coins", Digest::of(&game), game.world().time().rate(), 2);

    let hall = HallClient::new(url)?;
    hall.guest("Runner", None).wait()?;
    hall.search(&Search::new(setup)).wait()?;
    let room = loop {
        let status = hall.status().wait()?;
        match status.room {
            Some(room) => break room,
            None if status.searching => sleep(Duration::from_millis(200)),
            None => return Err("nobody came".into()),
        }
    };

    let client = Client::new(game, UdpTransport::new(hall, room.id), ClientConfig::default())?;
    let mut session = Session::from_match(client);

    let mut terminal = Terminal::open();
    while terminal.frame(&mut session)? {
        let state = session.client::<Client<Coins>>().map(Client::state);
        if let Some(ClientState::Closed(reason)) = state {
            return Err(reason.into());
        }
    }
    Ok(())
}
