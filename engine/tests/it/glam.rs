//! glam's types as fields, in each version that a feature names.

macro_rules! version {
    ($glam:ident, $feature:literal) => {
        #[cfg(feature = $feature)]
        #[test]
        fn $glam() {
            use ::$glam::{Mat4, Quat, Vec3A};
            use retick::Value;
            use retick::prelude::*;

            #[derive(Component)]
            struct Pose(Vec3A, Quat, Mat4);
            #[derive(Component)]
            #[retick(name = "Pose")]
            struct Floats([f32; 3], [f32; 4], [f32; 16]);

            let (mut world, mut twin) = (World::new(), World::new());
            let entity = world.spawn(Pose(Vec3A::new(1.0, 2.0, 3.0), Quat::IDENTITY, Mat4::ZERO));
            twin.spawn(Floats([1.0, 2.0, 3.0], [0.0, 0.0, 0.0, 1.0], [0.0; 16]));
            // The fourth lane of a `Vec3A` is not state.
            assert_eq!(world.checksum(), twin.checksum());

            world.set_field(entity, "Pose", "0.z", &Value::F32(9.0)).unwrap();
            assert_eq!(world.clone().get::<Pose>(entity).unwrap().0, Vec3A::new(1.0, 2.0, 9.0));
        }
    };
}

version!(glam030, "glam030");
version!(glam032, "glam032");
version!(glam033, "glam033");
version!(glam034, "glam034");
