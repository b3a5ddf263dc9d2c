use super::stage::*;

const ROWS: &str = "
    effects quaff: type=heal, amount=30
    items potion: price=20, effects=quaff
    items pelt: price=0
    items boots: price=40, slot=boots, modifiers=speed +50%
    items ring: price=50, slot=ring, modifiers=power +5
    items signet: price=50, slot=ring, modifiers=power +20
    items gem: price=50, slot=gem, modifiers=armour +100
    loot chest: item=potion, weight=3, rolls=200
    loot chest: item=pelt, weight=1
    loot chest: weight=4
    quests cull: kill=rat, count=2, gold=15, items=gem
    quests skins: collect=pelt, count=2, after=cull, gold=100
    characters knight: kind=hero, health=100, speed=4
    characters rat: kind=monster, health=1
    characters mimic: kind=monster, health=1, loot=chest
    characters elder: kind=npc, health=1, shop=potion|boots|pelt, quests=cull|skins";

fn village() -> Stage {
    let mut stage = Stage::new(ROWS);
    stage.seat("knight", 10.5, 10.5).gold = 70;
    stage.put("elder", RED, 10.5, 13.4);
    stage
}

fn item(tables: &Tables, id: &str) -> ItemId {
    tables.items.find(id).unwrap()
}

fn carried(fight: &Fight) -> &Inventory {
    fight.hero(ONE).unwrap().inventory().unwrap()
}

#[test]
fn loot_drops_by_its_weights() {
    let mut stage = village();
    stage.put("mimic", BLUE, 40.5, 40.5).count = 10;
    let mut fight = stage.start();
    let knight = fight.the("knight");
    fight.all("mimic").into_iter().for_each(|mimic| fight.hurt(knight, mimic, 1));
    fight.run(1);
    let lying = |id| {
        let loot = fight.world().query::<&Loot>();
        loot.iter().filter(|loot| loot.item == item(fight.tables(), id)).count()
    };
    // Of 2,000 rolls, 3 in 8 and 1 in 8, within four standard deviations.
    assert!(lying("potion").abs_diff(750) < 87 && lying("pelt").abs_diff(250) < 60);
}

#[test]
fn items_walked_over_are_picked_up_and_worn_if_their_slot_is_free() {
    let mut stage = village();
    for (id, x) in [("ring", 13.5), ("signet", 14.5), ("gem", 15.5), ("boots", 16.5)] {
        let mut lying = GroundItem::default();
        (lying.item, lying.at) = (item(&stage.tables, id), [x, 10.5]);
        stage.scenario.items.push(lying);
    }
    let mut fight = stage.start();
    let (knight, ring, signet) =
        (fight.the("knight"), item(&stage.tables, "ring"), item(&stage.tables, "signet"));
    fight.send(Command::Move(EAST));
    fight.run(99);
    assert_eq!(fight.steps(|it| matches!(it, Happened::PickedUp { .. })).len(), 4);
    let (stats, from) = (*fight.view(knight).stats(), fight.at(knight));
    assert_eq!((stats.power, stats.armour), (15, 100));
    fight.run(60);
    assert_near(fight.at(knight), from.x + 6.0, 10.5);

    assert_eq!(fight.send(Command::Use(signet)), None);
    assert_eq!(
        (fight.view(knight).stats().power, carried(&fight).worn(Slot::Ring)),
        (30, Some(signet))
    );
    assert_eq!(carried(&fight).bag().collect::<Vec<_>>(), [(ring, 1)]);
}

#[test]
fn a_shop_sells_what_it_stocks_to_a_hero_who_is_near_and_can_pay() {
    let mut fight = village().start();
    let (knight, npc) = (fight.the("knight"), fight.the("elder"));
    let buy =
        |fight: &mut Fight, id| fight.send(Command::Buy { npc, item: item(fight.tables(), id) });
    let refusals = ["ring", "boots", "potion", "potion"].map(|id| buy(&mut fight, id));
    assert_eq!(refusals, [Some(Refusal::BadTarget), None, None, Some(Refusal::NoGold)]);
    assert_eq!((carried(&fight).gold(), fight.view(knight).stats().speed), (10, 6.0));
    fight.teleport(knight, 10.5, 10.3);
    assert_eq!(buy(&mut fight, "pelt"), Some(Refusal::OutOfRange));
}

#[test]
fn a_potion_is_used_up() {
    let mut stage = village();
    let potion = item(&stage.tables, "potion");
    stage.scenario.players.seats[0].items.push(potion);
    let mut fight = stage.start();
    let knight = fight.the("knight");
    fight.hurt(knight, knight, 80);
    assert_eq!(fight.send(Command::Use(potion)), None);
    assert_eq!(
        (fight.send(Command::Use(potion)), fight.health(knight)),
        (Some(Refusal::NotOwned), 50)
    );
}

#[test]
fn a_full_bag_leaves_an_item_on_the_ground_and_gold_in_the_purse() {
    let junk: String = (0..32).map(|number| format!("\nitems junk{number}: price=1")).collect();
    let mut stage = Stage::new(&format!("{ROWS}{junk}"));
    let bag = (0..32).map(|number| item(&stage.tables, &format!("junk{number}"))).collect();
    let seat = stage.seat("knight", 10.5, 10.5);
    (seat.items, seat.gold) = (bag, 20);
    stage.put("elder", RED, 10.5, 12.5);
    let mut fight = stage.start();
    let (npc, item) = (fight.the("elder"), item(fight.tables(), "potion"));
    let lying = fight.world_mut().spawn((Loot { item }, crowd::Position(Vec2::splat(10.5))));
    assert_eq!(fight.send(Command::Buy { npc, item }), Some(Refusal::BagFull));
    fight.run(9);
    assert!(fight.world().contains(lying) && carried(&fight).gold() == 20);
}

#[test]
fn quests_are_taken_in_order_count_later_kills_and_pay_once() {
    let mut stage = village();
    stage.put("rat", BLUE, 40.5, 40.5).count = 3;
    let mut fight = stage.start();
    let (knight, npc, rats) = (fight.the("knight"), fight.the("elder"), fight.all("rat"));
    let state = |fight: &mut Fight| {
        fight.run(1);
        fight.send(Command::Talk(npc));
        let quests = fight.player(ONE).unwrap().quests().iter();
        (quests.map(|it| (it.kills, it.done)).collect::<Vec<_>>(), carried(fight).gold())
    };
    let states = rats.iter().map(|&rat| {
        fight.hurt(knight, rat, 1);
        state(&mut fight)
    });
    let expected =
        [(vec![(0, false)], 70), (vec![(1, false)], 70), (vec![(2, true), (0, false)], 85)];
    assert_eq!(states.collect::<Vec<_>>(), expected);
    assert_eq!(fight.view(knight).stats().armour, 100, "the gem is worn");

    let pelt = item(fight.tables(), "pelt");
    let purses = [0; 3].map(|_| {
        fight.send(Command::Buy { npc, item: pelt });
        (state(&mut fight).1, carried(&fight).count(pelt))
    });
    assert_eq!(purses, [(85, 1), (185, 0), (185, 1)]);
}

#[test]
fn nothing_is_used_bought_or_begun_in_a_pause() {
    let mut fight = village().start();
    let (hero, npc, potion) =
        (fight.the("knight"), fight.the("elder"), item(fight.tables(), "potion"));
    let buy = Command::Buy { npc, item: potion };
    fight.send(buy.clone());
    fight.hurt(hero, hero, 50);
    fight.send(Command::Pause);
    let carried = *fight.world().get::<Inventory>(hero).unwrap();
    for command in [Command::Use(potion), buy, Command::Talk(npc), Command::Attack(Target::Ahead)] {
        assert_eq!(fight.send(command), Some(Refusal::Paused));
    }
    fight.send(Command::Move(SOUTH));
    assert_eq!(fight.world().get(hero), Some(&Facing(Vec2::X)));
    fight.send(Command::Resume);
    fight.run(2);
    assert_eq!((fight.world().get(hero), fight.health(hero)), (Some(&carried), 50));
    assert!(fight.at(hero).y > 10.5 && fight.player(ONE).unwrap().quests().is_empty());
}
